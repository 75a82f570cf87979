// Kernels for the Bunch-Kaufman factorization, and for solves with its factors.
#pragma once

#include <tuple>
#include <utility>

#include "kernels/table.hpp"

namespace morse::kernels {

/// A whole symmetric or Hermitian matrix, of which one column-major triangle is stored.
template <class T>
struct SymmetricMatrix {
    T* data;
    Index ld;
    Uplo stored;
    bool is_hermitian;

    /// Part of a column, or its mirror image. Element i is data[i * stride], conjugated if `conj`.
    struct Line {
        T* data;
        Index stride;
        bool conj;

        T get(Index i) const { return conjugate_if(conj, data[i * stride]); }
        void set(Index i, T x) const { data[i * stride] = conjugate_if(conj, x); }
    };

    Line stored_part(Index j) const { return {data + j * ld, 1, false}; }
    Line mirrored_part(Index j) const { return {data + j, ld, is_complex<T> && is_hermitian}; }
    bool is_stored(Index i, Index j) const { return stored == Uplo::Lower ? i >= j : i <= j; }
    /// The part of column j that has row i.
    Line part(Index i, Index j) const { return is_stored(i, j) ? stored_part(j) : mirrored_part(j); }
    T get(Index i, Index j) const { return part(i, j).get(i); }
    void set(Index i, Index j, T x) const { part(i, j).set(i, x); }
};

/// Multiplies a row from the right by the inverse of a diagonal block, of order 1 or 2.
template <class T>
struct BlockInverse {
    T scale = 1;
    T mirrored_scale = 1;
    T first_ratio = 0;
    T second_ratio = 0;
    Real<T> boost = 1; ///< A power of two that keeps `scale` in range.

    BlockInverse() = default;

    MORSE_INLINE BlockInverse(T d, bool is_hermitian) : boost(boost_for(d))
    {
        scale = is_hermitian ? T(1 / (std::real(d) * boost)) : reciprocal(d * boost);
    }

    /// For the block whose first column is (a, b) and whose last element is c.
    MORSE_INLINE BlockInverse(T a, T b, T c, bool is_hermitian) : boost(boost_for(b))
    {
        const T over_b = reciprocal(b * boost);
        first_ratio = a * boost * conjugate_if(is_hermitian, over_b);
        second_ratio = c * boost * over_b;
        const T determinant = first_ratio * second_ratio - T(1);
        scale = is_hermitian ? over_b * (1 / std::real(determinant)) : over_b * reciprocal(determinant);
        mirrored_scale = conjugate_if(is_hermitian, scale);
    }

    MORSE_INLINE T times(T x) const { return x * boost * scale; }
    MORSE_INLINE std::pair<T, T> times(T x, T y) const
    {
        return {(second_ratio * x - y) * boost * mirrored_scale, (first_ratio * y - x) * boost * scale};
    }

private:
    static MORSE_INLINE Real<T> boost_for(T x)
    {
        if (has_safe_reciprocal(x)) [[likely]] {
            return 1;
        }
        const bool is_tiny = std::isless(std::abs(std::real(x)), 1) && std::isless(std::abs(std::imag(x)), 1);
        return is_tiny ? 0x1p64F : 0x1p-8F;
    }
};

/// The part of A that is left is A - L W', where ' is the transpose or the adjoint. L and W = L D are packed
/// for the micro-kernel, with the rows numbered as in A.
template <class T>
struct IndefinitePanel {
    SymmetricMatrix<T> A;
    Slivers<T> L;
    Slivers<T> W;
};

/// The first of the largest elements of a column, by abs1. A NaN is never chosen.
template <class R>
struct Largest {
    R size = 0;
    Index row = 0;

    /// Of two parts of the column together.
    Largest operator+(const Largest& other) const
    {
        return other.size > size || (other.size == size && other.row < row) ? other : *this;
    }
};

/// Column `column` of A, less the first `depth` columns of the panel, is to be column `slot` of W.
struct Candidate {
    Index column;
    Index depth;
    Index slot;
};

/// A pivot block is to give the columns of L from `slot` on. If `order` is 0 there is nothing to do.
template <class T>
struct Elimination {
    int order = 0;
    Index columns[2];
    Index slot;
    Index source; ///< The column of W that holds the first of them.
    /// In the rows `moved`, the block's last column of A first replaces column `target`.
    Index target;
    Span moved;
    BlockInverse<T> inverse;
};

/// A block of D. Its `last` row was interchanged with `target`, and its columns of L have the rows `beyond`.
struct PivotBlock {
    Index first;
    Index last;
    Index target;
    Span beyond;

    bool is_pair() const { return first != last; }
    Index order() const { return is_pair() ? 2 : 1; }
};

/// What sytrf leaves. Columns are counted in *steps*: in the order of their elimination.
template <class T>
struct IndefiniteFactors {
    const Matrix<const T>& A;
    const std::int32_t* ipiv;
    bool is_forward;
    bool is_hermitian;

    Index column(Index step) const { return is_forward ? step : A.rows - 1 - step; }
    Span columns(Span steps) const
    {
        return is_forward ? steps : Span{A.rows - steps.end, A.rows - steps.first};
    }
    Index order_at(Index step) const { return ipiv[column(step)] < 0 ? 2 : 1; }

    MORSE_INLINE PivotBlock block(Index step, Index end) const
    {
        return {column(step), column(end - 1), std::abs(ipiv[column(step)]) - 1, columns({end, A.rows})};
    }
    MORSE_INLINE PivotBlock block_at(Index step) const
    {
        return block(step, std::min(step + order_at(step), A.rows));
    }
    MORSE_INLINE PivotBlock block_before(Index end) const
    {
        return block(std::max<Index>(end - order_at(end - 1), 0), end);
    }

    template <class Visit>
    MORSE_INLINE void for_each_block(Span steps, const Visit& visit) const
    {
        for (Index step = steps.first; step < steps.end; step += order_at(step)) {
            visit(block_at(step));
        }
    }

    /// Of the transpose, so that it multiplies a column from the left.
    MORSE_INLINE BlockInverse<T> inverse(const PivotBlock& at) const
    {
        const auto diagonal = [&](Index i) { return is_hermitian ? T(std::real(A(i, i))) : A(i, i); };
        if (at.is_pair()) {
            return {diagonal(at.first), conjugate_if(is_hermitian, A(at.last, at.first)), diagonal(at.last),
                    is_hermitian};
        }
        return {diagonal(at.first), is_hermitian};
    }

    /// B = D^-1 B, in the rows of one block.
    MORSE_INLINE void divide(const PivotBlock& at, const Matrix<T>& B) const
    {
        const BlockInverse<T> factor = inverse(at);
        for (Index j = 0; j < B.cols; ++j) {
            if (at.is_pair()) {
                std::tie(B(at.first, j), B(at.last, j)) = factor.times(B(at.first, j), B(at.last, j));
            } else {
                B(at.first, j) = factor.times(B(at.first, j));
            }
        }
    }
};

/// The first two work on some rows, which share a sliver with no others that are at work.
template <class T>
struct IndefiniteKernels {
    /// The result leaves out the diagonal.
    Largest<Real<T>> (*form)(const IndefinitePanel<T>& panel, const Candidate& candidate, Span rows);
    /// Writes L to A as well.
    void (*eliminate)(const IndefinitePanel<T>& panel, const Elimination<T>& step, Span rows);
    /// Solves for the right-hand sides in a packed sliver of B^T, which is one vector wide.
    void (*solve_sliver)(const IndefiniteFactors<T>& factors, Real<T>* sliver);
    /// Solves in place. It has vectors only if both matrices are column-major.
    void (*solve_columns)(const IndefiniteFactors<T>& factors, const Matrix<T>& B);
};

} // namespace morse::kernels
