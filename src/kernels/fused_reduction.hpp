// Kernels that reduce a Hermitian matrix to tridiagonal form, with one pass for each column.
#pragma once

#include <bit>

#include "core/view.hpp"

namespace morse::kernels {

inline constexpr Index most_fused_pieces = 16;

/// A reduction in which one pass over a copy of the matrix applies a reflection and multiplies by the next.
///
/// The copy has dead rows and columns in front, up to whole vectors. Its columns are dealt out to *pieces*,
/// each with its own sum, and those to *sharers*; both are powers of two, and only fall. Every sharer finds
/// each reflection for itself, so that nothing travels but the sums and the next column.
template <class T>
struct FusedReduction {
    Matrix<T> A; ///< The lower triangle, with a row stride of 1 or -1. It gets the vectors.
    Vector<Real<T>> d;
    Vector<Real<T>> e;
    Vector<T> tau;
    Index padded_order;
    Index pieces; ///< At first.
    T* memory;

    /// The gaps keep a core from prefetching what another is writing.
    static Index vector_size(Index order, Index pieces)
    {
        return order + (pieces > 1 ? 1024 / Index{sizeof(T)} : 16);
    }
    static Index vector_count(Index pieces) { return 5 * pieces + 2; }
    static Index piece_size(Index order, Index pieces)
    {
        return round_up((order >> std::countr_zero(static_cast<unsigned>(pieces))) / 2 + 17, 16) * order;
    }
};

/// The threads of one pass.
struct Sharing {
    Index pieces;
    Index sharers;
};

template <class T>
struct FusedKernels {
    Index lanes;

    /// Makes a piece of the copy. Returns the largest size of a real or imaginary part, or Inf if one is NaN.
    Real<T> (*load)(const FusedReduction<T>& job, Index piece);
    /// Multiplies a piece by `root`, twice. d and e will have that scale.
    void (*scale)(const FusedReduction<T>& job, Index piece, Real<T> root);
    /// Finds the reflection of column k, from the sums of so many sharers, and does one's part of its pass.
    void (*step)(const FusedReduction<T>& job, Index k, Index sums, Sharing sharing, Index sharer);
};

} // namespace morse::kernels
