// Kernels on sparse matrices that are stored in slices of rows.
#pragma once

#include <cstdint>

#include "core/scalar.hpp"

namespace morse::kernels {

inline constexpr int slice_rows = 16;

/// How a slice tells its columns. A *slot* is one value for each row; a zero in it is padding.
enum class SliceKind : unsigned char {
    Diagonals, ///< For each slot, the int32 distance from its rows to their columns.
    Narrow,    ///< For each value, a uint16 distance from `origin`.
    Wide,      ///< For each value, an int32 column.
    Rows,      ///< No slots, since the rows' lengths differ too much: 17 int32 starts, then int32 columns.
    /// Diagonals, of which the first `origin` are not among the slots, but borrowed. The index is a pointer
    /// to the slots' distances, which follow those of the borrowed ones, and then a BorrowedSlot for each of
    /// these.
    Folded,
};

/// The conjugates of a slot's values, which two other slots share. Lane i is head[i], or tail[i] once its
/// column is in the next slice. All 16 elements of both may be read.
template <class T>
struct BorrowedSlot {
    const T* head;
    const T* tail;
};

template <class T>
struct Slice {
    const T* values;
    const void* index;
    std::int32_t origin;
    std::uint32_t slots : 24;
    SliceKind kind : 8;
};

template <class T>
using Single = std::conditional_t<is_complex<T>, ComplexFloat, float>;

template <class T>
struct SliceKernels {
    /// Rows [first, first + count) of A x go to y[0, count). `first` starts a slice.
    void (*multiply)(const Slice<T>* A, Index first, Index count, const T* x, T* y);
    /// y = scale d x, element by element. Returns the largest part of an element of y.
    float (*narrow)(Index first, Index end, Real<T> scale, const T* d, const T* x, Single<T>* y);
    /// y = scale x.
    void (*widen)(Index first, Index end, Real<T> scale, const Single<T>* x, T* y);
};

/// A matrix whose rows are divided by their pivots, as I + L + U + E. Gauss-Seidel sweeps solve with I + L
/// and I + U. E holds what they cannot wait for: couplings inside a slice, and to other threads' rows.
template <class T>
struct Splitting {
    const Slice<T>* lower;
    const Slice<T>* upper;
    const Slice<T>* rest;
    const T* before; ///< The diagonal of L next to the main one. It is not in `lower`.
    const T* after;
    const T* row_sums;
    const T* pivots;
};

/// The steps of a multigrid cycle in single precision, on whole slices [first, end) of rows. Vectors have a
/// slice of zeros at either end.
template <class T>
struct CycleKernels {
    /// x = (I + L)^-1 r.
    void (*forward)(const Splitting<T>& A, Index first, Index end, const T* r, T* x);
    /// Adds forward()'s residual, times the pivots, to each row's aggregate. -1 is no aggregate.
    void (*restrict_residual)(const Splitting<T>& A, Index first, Index end, const T* x,
                              const std::int32_t* aggregates, T* sums);
    /// x += coarse[aggregates].
    void (*prolong)(Index first, Index end, const std::int32_t* aggregates, const T* coarse, T* x);
    /// y = (I + U)^-1 (r - (L + E) x). y may be r. A null r says that x is forward()'s, so r - L x = x.
    void (*backward)(const Splitting<T>& A, Index first, Index end, const T* r, const T* x, T* y);
    /// r -= weight A x.
    void (*subtract_product)(const Splitting<T>& A, Index first, Index end, float weight, const T* x, T* r);
    /// y = weight (x + y).
    void (*add_and_scale)(Index first, Index end, float weight, const T* x, T* y);
    /// x = d x, element by element, on any rows.
    void (*scale_by)(Index first, Index end, const T* d, T* x);
};

} // namespace morse::kernels
