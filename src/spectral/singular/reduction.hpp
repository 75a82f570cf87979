// Reductions of a tall matrix, in either layout, to upper bidiagonal form: X = Q B P^T.
//
// The transpose, where LAPACK has the adjoint, lets a wide matrix be reduced through its transposed view.
#pragma once

#include "lapack/qr.hpp"
#include "spectral/reflections.hpp"
#include "spectral/scalar_reflections.hpp"

namespace morse::spectral {

/// Of a matrix that is not empty. A NaN anywhere gives NaN.
template <class T>
Real<T> largest_modulus(const Matrix<T>& A);

/// Scales a finite matrix, if need be, by a power of two that keeps sums of its squares in range.
/// Returns that factor.
template <class T>
Real<T> normalize(const Matrix<T>& A, Real<T> largest);

/// The result of a reduction. The reflections of Q lie below X's diagonal, as after QR, and those of P to the
/// right of diagonal number `width`.
template <class T>
struct Reduced {
    Matrix<T> X;
    Real<T>* d;
    Real<T>* e;
    T* tau_q;
    T* tau_p;
    Real<T> largest; ///< About the largest element of X, after normalize().
    Index width = 1;

    lapack::Orthogonal<T> Q() const { return {X, tau_q}; }
    /// Without the first `width` rows, which it leaves alone.
    lapack::Orthogonal<T> P() const
    {
        const Index order = std::max<Index>(X.cols - width, 0);
        return {X.transposed().block(order > 0 ? width : 0, 0, order, order), tau_p};
    }
};

/// The elements of memory that one stage needs: about a copy of the matrix.
template <class T>
Index one_stage_size(Index m, Index n);

/// Reduces a normalized matrix in one stage. X need not get its diagonals, nor, unless
/// `keeps_reflections`, anything else. `memory` may be null, which is slow.
template <class T>
void bidiagonalize(const Reduced<T>& result, bool keeps_reflections, T* memory);

/// LAPACK's gebrd, for a column-major matrix of any shape that is not empty.
template <class T>
void gebrd(const Matrix<T>& A, Real<T>* d, Real<T>* e, T* tau_q, T* tau_p);

/// The width of the band through which a matrix is best reduced, or 1 if one stage is faster.
template <class T>
Index best_width(Index m, Index n, bool has_vectors);

/// What becomes of the second stage's reflections on one side, whose product is H.
template <class T>
struct ChaseOutput {
    const ChasedReflections<T>* store = nullptr;
    Matrix<T> C = {}; ///< Column-major, of n rows. It becomes H^H C.
};

/// The elements of memory that the two stages need.
template <class T>
Index two_stage_size(Index m, Index n, Index width);

/// The first stage leaves a band of `result.width` diagonals.
template <class T>
void reduce_to_band(const Reduced<T>& result, T* memory);

/// The second sets d and e, and leaves X as it is. The band is (left product) B (right product)^T.
template <class T>
void reduce_band(const Reduced<T>& result, const ChaseOutput<T>& left, const ChaseOutput<T>& right,
                 T* memory);

} // namespace morse::spectral
