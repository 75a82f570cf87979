// The pieces of the QR factorization. Every matrix may have either layout, so LQ is QR of the transpose.
#pragma once

#include "core/view.hpp"

namespace morse::lapack {

/// Q = H(1) ... H(k), where H(j) = I - tau(j) v v^H and v is column j of V from its implied 1 down.
template <class T>
struct Orthogonal {
    Matrix<const T> V;
    const T* tau;
    bool conjugate_tau = false;

    T tau_at(Index j) const { return conjugate_if(conjugate_tau, tau[j]); }

    Orthogonal conjugated() const { return {V.conjugated(), tau, !conjugate_tau}; }

    /// `count` reflections from number j on, without the rows above them.
    Orthogonal part(Index j, Index count) const
    {
        return {V.block(j, j, V.rows - j, count), tau + j, conjugate_tau};
    }
};

enum class Form : unsigned char { Plain, Adjoint };

/// Calls visit(part, j) for Q's runs of `width` reflections, in the order in which they act on a matrix.
template <class T, class Visit>
void for_each_part(const Orthogonal<T>& Q, Form form, Index width, const Visit& visit)
{
    const Index count = ceil_div(Q.V.cols, width);
    for (Index step = 0; step < count; ++step) {
        const Index j = (form == Form::Adjoint ? step : count - 1 - step) * width;
        visit(Q.part(j, std::min(width, Q.V.cols - j)), j);
    }
}

/// Writes out the ones and zeros that Householder vectors imply.
template <class T>
void write_unit_triangle(const Matrix<T>& V);

/// C = Q C or Q^H C, with no memory.
template <class T>
void apply_one_by_one(const Orthogonal<T>& Q, Form form, const Matrix<T>& C);

/// Applies the reflection whose vector is A's first column, with an implied 1, to the other columns.
template <class T>
void reflect_by_first_column(T tau, const Matrix<T>& A);

/// QR by level 2 operations, with no memory.
template <class T>
void factor_one_by_one(const Matrix<T>& A, T* tau);

inline constexpr int largest_tiny_qr = 8;

/// A few more columns must not change the bits of the first ones: ggev passes more when it wants vectors.
template <class T>
bool is_tiny(const Matrix<T>& A)
{
    return A.rows <= largest_tiny_qr && A.cols <= 64;
}

/// QR in scalar registers, of at most largest_tiny_qr rows.
template <class T>
void factor_tiny(const Matrix<T>& A, T* tau);

/// QR of a matrix that is too small or narrow for blocks. Returns false, and does nothing, for any other.
template <class T>
bool factor_if_unblocked(const Matrix<T>& A, T* tau);

/// A block of k reflections of m rows, I - V F V^H, with the ones and zeros of V and F written out.
template <class T>
struct Block {
    /// The elements of memory that it needs.
    static Index size_for(Index m, Index k);
    Block(Index m, Index k, T* memory);

    /// Factors an m x k matrix by recursion, and leaves it as it is: the result is in V, F, R and `tau`.
    void factor(const ConstMatrix<T>& A, T* tau) const;
    /// Writes V, with the upper triangle of `upper` in place of its ones and zeros.
    void store(const ConstMatrix<T>& upper, const Matrix<T>& A) const;
    /// Becomes the product of these reflections.
    void gather(const Orthogonal<T>& Q) const;

    /// Calls visit(j, count) for the runs in which reflections [first, end) from factor() should act.
    /// Those of dependent columns are made of rounding errors, and nearly parallel. In one run with the
    /// others, they would add errors of the size of whole columns, and not of what is left of them.
    template <class Visit>
    void for_each_run(Index first, Index end, const Visit& visit) const
    {
        const Index dependent = first_dependent_column(first, end);
        visit(first, dependent - first);
        if (dependent < end) {
            visit(dependent, end - dependent);
        }
    }

    /// The block of `count` of its reflections, from number j on.
    Block part(Index j, Index count) const
    {
        Block some = *this;
        some.V = V.block(j, j, V.rows - j, count);
        some.F = F.block(j, j, count, count);
        return some;
    }

    Matrix<T> V; ///< Row-major.
    Matrix<T> F; ///< Column-major.
    Matrix<T> R; ///< Only its upper triangle is set.
    T* work;

private:
    Index first_dependent_column(Index first, Index end) const;
    void factor_columns(Index first, Index count, T* tau) const;
};

/// Copies of a block, or of its adjoint, in the layouts that the micro-kernel reads.
template <class T>
Index packed_block_size(Index m, Index k);
template <class T>
void pack_block(const Block<T>& block, Form form, T* packed);

/// The same for I - V F V^H, where V's ones and zeros are implied. `memory` holds its first rows.
template <class T>
void pack_stored_block(const Matrix<const T>& V, const Matrix<const T>& F, T* memory, T* packed);
inline constexpr Index packed_head_rows = 768;

/// C = Q C or Q^H C on this thread, where `packed` holds Q in that form.
/// A column's arithmetic does not depend on the others.
template <class T>
void apply_packed(const Orthogonal<T>& Q, Form form, const T* packed, const Matrix<T>& C);

/// Factors as many columns of A as it has rows, at most. The adjoint of their reflections is packed, and
/// applied to the other columns. `memory` is for a Block.
template <class T>
void factor_panel(const Matrix<T>& A, T* tau, T* memory, T* packed);

} // namespace morse::lapack
