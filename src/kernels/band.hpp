// Kernels for band factorizations. They work on a copy of the part in progress, in which packs start at
// multiples of the vector length: in band storage each step would load what the last one stored, shifted.
#pragma once

#include <cstdint>

#include "core/compact_view.hpp"

namespace morse::kernels {

/// Right-hand sides that a factorization solves with L as it goes. They stay as given, in case it fails.
template <class T>
struct Sides {
    Matrix<const T> given;
    T* solved; ///< Column-major, with no gaps.
};

/// Threads among which a kernel shares each of its steps. A piece mostly stays with its thread.
struct Sharing {
    using Job = void (*)(const void* window, int piece, int pieces);

    int most_pieces;
    void (*run)(void* threads, Job job, const void* window);
    void* threads;
};

template <class T>
struct BandKernels {
    /// The most diagonals under the main one for which a ring is faster than a window.
    Index widest_ring;
    /// The elements of memory that a ring needs for each diagonal of the factor, and each right-hand side.
    Index (*ring_height)(Index below);
    /// As `cholesky` and `lu`.
    Index (*ring_cholesky)(const Band<T>& A, const Sides<T>& sides, T* memory);
    Index (*ring_lu)(const Band<T>& A, std::int32_t* ipiv, const Sides<T>& sides, T* memory);

    /// The elements of memory that `cholesky` needs for so many diagonals under the main one.
    Index (*cholesky_memory)(Index kd, int most_pieces);
    /// Factors a lower band until it nears a pivot that needs care. Returns the number of finished columns;
    /// the others are untouched.
    Index (*cholesky)(const Band<T>& A, const Sharing& sharing, T* memory);

    Index (*lu_memory)(Index kl, Index ku);
    /// As lapack::gbtrf, and solves with L in X. If earlier steps have left fill-in, `reach` is the column
    /// where it ends.
    Index (*lu)(const Band<T>& A, Index reach, std::int32_t* ipiv, const Matrix<T>& X, const Sharing& sharing,
                T* memory);

    /// The right-hand sides that `solve` takes at once.
    Index solve_width;
    Index (*solve_memory)(Index diagonals);
    /// Solves with a band that has diagonals on one side only. With `ipiv`, those are gbtrf's multipliers.
    void (*solve)(const Band<const T>& A, const std::int32_t* ipiv, const Matrix<T>& B, T* memory);
    /// Applies gbtrf's interchanges and multipliers to a contiguous vector, or solves with their transposed
    /// view.
    void (*eliminate)(const Band<const T>& LU, const std::int32_t* ipiv, T* x);
};

} // namespace morse::kernels
