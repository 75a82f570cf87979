// Reductions of a Hermitian matrix to a real tridiagonal one, Q^H A Q.
#pragma once

#include <optional>

#include "core/exact_scale.hpp"
#include "spectral/reflections.hpp"

namespace morse::spectral {

/// The kernels add squares without care, on a matrix whose largest element is just under 2 to this power.
template <class T>
inline constexpr int reduction_exponent = sizeof(Real<T>) == 4 ? 40 : 400;

/// A reduction in sytrd's format. That of an upper triangle is the lower one, read from the last row and
/// column back.
template <class T>
struct OneStage {
    /// For a column-major A that is not empty.
    OneStage(Uplo uplo, const Matrix<T>& stored, Real<T>* diagonal, Real<T>* off_diagonal, T* scalars);

    /// Whether the whole matrix stays in cache, so that reduce_fused() suits it.
    static bool is_cached(Index n);
    /// The elements of `memory`.
    static Index size_for(Index n);

    /// Leaves d and e scaled, and A's own diagonals as they were. Returns nothing if A is not finite, and
    /// then stops at once unless it `must_finish`.
    std::optional<ExactScale> reduce_fused(T* memory, bool must_finish = false) const;
    void reduce(T* memory) const;

    Matrix<T> A;
    Vector<Real<T>> d;
    Vector<Real<T>> e;
    Vector<T> tau;
};

/// A reduction through a band, which overwrites the lower triangle of a matrix in either layout.
/// The elements must be of moderate size.
template <class T>
class TwoStage {
public:
    static Index second_q_size_for(Index n);
    static Index work_size_for(Index n);

    /// The first stage. `tau` has room for n elements.
    TwoStage(const Matrix<T>& A, T* tau, T* work);

    /// The second, which leaves A alone and so may be repeated. It keeps its Q in `memory`, unless that is
    /// null, and gives d and e, unless those are.
    void chase(T* memory, T* work, Real<T>* d, Real<T>* e);

    /// Q is the product of these two. The first acts on the last rows, and lies in A.
    lapack::Orthogonal<T> first_q() const;
    const std::optional<ChasedReflections<T>>& second_q() const { return chased_; }

    static Index band_width();

private:
    Matrix<T> A_;
    Index b_;
    T* tau_;
    std::optional<ChasedReflections<T>> chased_;
};

/// The Q of sytrd, from a column-major A of order 2 or more, as one that leaves a row and a column alone.
/// `memory` has room for the elements of tau.
template <class T>
lapack::Orthogonal<T> one_stage_q(Uplo uplo, const Matrix<const T>& A, const T* tau, T* memory);

/// The rows of C on which that acts.
template <class T>
Matrix<T> one_stage_rows(Uplo uplo, const Matrix<T>& C)
{
    return (uplo == Uplo::Lower ? C : C.rows_reversed()).row_range(1, C.rows - 1);
}

// LAPACK's routines, on matrices that are not empty. Each returns `info`, which is 0 unless a GPU has failed;
// or nothing, with nothing done, if memory is refused.

template <class T>
std::optional<Index> sytrd(Uplo uplo, const Matrix<T>& A, Real<T>* d, Real<T>* e, T* tau);
template <class T>
std::optional<Index> orgtr(Uplo uplo, const Matrix<T>& A, const T* tau);

/// C = Q C or Q^H C, or with `conjugates` the same for the conjugate of Q. It works without memory.
template <class T>
Index ormtr(Uplo uplo, const Matrix<const T>& A, const T* tau, bool conjugates, lapack::Form form,
            const Matrix<T>& C);

} // namespace morse::spectral
