// Kernels that reduce a Hermitian band to tridiagonal form, by chasing bulges.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

/// A band of width b, with room for bulges: 2 widest_chase diagonals below the main one and a vector above,
/// and as many further rows and columns. All that room starts as zeros.
template <class T>
struct ChasedBand {
    T* data;
    Index col_stride;
    Index b;

    T& operator()(Index i, Index j) const { return data[i + j * col_stride]; }
};

inline constexpr Index widest_chase = 32;

template <class T>
struct ChaseKernels {
    /// Finds the reflection of b elements of a column, and leaves beta and zeros there. Returns tau.
    /// v has widest_chase elements.
    T (*annihilate)(T* column, Index b, T* v);
    /// Applies a reflection to the b columns from number j on, and replaces it by the one that clears the
    /// first column of the bulge, which it applies to the others. Returns the new tau.
    T (*chase)(const ChasedBand<T>& band, Index j, T* v, T tau);
};

} // namespace morse::kernels
