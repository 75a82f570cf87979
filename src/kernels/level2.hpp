// Kernels for level 2, and the one form in which full, band and packed storage reach them.
#pragma once

#include <algorithm>

#include "core/view.hpp"

namespace morse::kernels {

/// The indices first <= i < end.
struct Span {
    Index first;
    Index end;

    Index size() const { return end - first; }
    bool empty() const { return end <= first; }
    Span within(Span other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

/// Element (i, j) exists where -above <= i - j <= below. Either may be negative, as in a strict triangle.
struct Outline {
    Index rows;
    Index cols;
    Index below;
    Index above;

    bool is_rectangle() const { return below >= rows - 1 && above >= cols - 1; }
    Outline transposed() const { return {cols, rows, above, below}; }
    Span rows_of(Span columns) const
    {
        return Span{columns.first - above, columns.end + below}.within({0, rows});
    }
    Span cols_of(Span some_rows) const { return transposed().rows_of(some_rows); }
};

/// A matrix whose columns are contiguous.
template <class T>
struct Columns : Outline {
    T* data;
    Index ld;     ///< From element (i, 0) to element (i, 1).
    Index growth; ///< What ld gains at each further column: 1 or -1 in packed storage, or else 0.
    bool conj;    ///< As in Matrix.

    bool is_dense() const { return is_rectangle() && growth == 0; }
    /// Element (i, j) is column(j)[i].
    T* column(Index j) const { return data + j * ld + growth * (j * (j - 1) >> 1); }
    Columns block(Span i, Span j) const
    {
        const Index shift = i.first - j.first;
        return {{i.size(), j.size(), below - shift, above + shift},
                column(j.first) + i.first,
                ld + growth * j.first,
                growth,
                conj};
    }
};

/// Kernels gather sums in arrays that are aligned to a cache line, and have this many elements to spare.
inline constexpr Index sums_padding = 48;

/// A band product gives the same bits for a block that starts and ends at multiples of this many columns.
inline constexpr Index column_period = 16;

/// The largest order that the triangular solver takes.
inline constexpr Index most_solved = 256;

template <class T>
struct MatrixVectorKernels {
    /// The sums of A x; the second of each pair transposes A. Returns where they start in `sums`.
    using Multiply = const T* (*)(const Columns<const T>& A, const T* x, T* sums);
    Multiply multiply_dense[2]; ///< For a rectangle with no growth.
    Multiply multiply_band[2];
    /// Sums of (A + A') x, with the diagonal counted once. A is some columns of a strict triangle, and
    /// (diagonal, 0) is on the diagonal. `sums` holds a column and a row, each rounded up to the period.
    const T* (*multiply_symmetric)(const Columns<const T>& A, Index diagonal, Symmetry symmetry, const T* x,
                                   T* sums);
};

template <class T>
struct SubstitutionKernels {
    /// Solves with the strict triangle A and the diagonal beside it; the second transposes them.
    void (*solve[2])(const Columns<const T>& A, Diag diag, const Vector<T>& x);
};

/// The matrix alpha x y', where x is contiguous.
template <class T>
struct OuterProduct {
    T alpha;
    const T* x;
    const T* y;
    Index incy;
};

template <class T>
struct RankUpdateKernels {
    /// Adds one or two outer products to A, which has no empty column. Every x or every y may be conjugated.
    void (*update[2])(const Columns<T>& A, const OuterProduct<T>* terms, bool conjugate_x, bool conjugate_y);
};

} // namespace morse::kernels
