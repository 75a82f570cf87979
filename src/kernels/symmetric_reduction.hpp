// Kernels that reduce a Hermitian matrix to tridiagonal form.
#pragma once

#include <optional>

#include "core/exact_scale.hpp"
#include "core/view.hpp"

namespace morse::kernels {

/// The kernels add squares without care, on a matrix whose largest element is just under 2 to this power.
template <class T>
inline constexpr int reduction_exponent = sizeof(Real<T>) == 4 ? 40 : 400;

/// A reduction in which one pass over a copy of the matrix applies a reflection and multiplies by the next.
/// The copy has dead rows and columns in front, up to whole vectors, and its columns are dealt out to pieces.
template <class T>
struct FusedReduction {
    Matrix<T> A; ///< The lower triangle, with a row stride of 1 or -1. It gets the vectors.
    Vector<Real<T>> d;
    Vector<Real<T>> e;
    Vector<T> tau;
    Index padded_order;
    T* vectors; ///< Of that length: two reflections, the partner of the older, and a product for each piece.
    T* copy;
};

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
struct SymmetricKernels {
    Index lanes;

    /// Makes the copy and scales it, or returns nothing if it is not finite. d and e will have that scale.
    std::optional<ExactScale> (*load)(const FusedReduction<T>& job);
    /// Brings column k up to date and finds its reflection, from the products of so many pieces.
    void (*reflect)(const FusedReduction<T>& job, Index k, Index pieces);
    /// One piece of the pass that follows that.
    void (*pass)(const FusedReduction<T>& job, Index k, Index piece, Index pieces);

    /// Finds the reflection of b elements of a column, and leaves beta and zeros there. Returns tau.
    /// v has widest_chase elements.
    T (*annihilate)(T* column, Index b, T* v);
    /// Applies a reflection to the b columns from number j on, and replaces it by the one that clears the
    /// first column of the bulge, which it applies to the others. Returns the new tau.
    T (*chase)(const ChasedBand<T>& band, Index j, T* v, T tau);
};

} // namespace morse::kernels
