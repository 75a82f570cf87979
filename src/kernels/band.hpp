// Kernels for band factorizations. They work on a copy of the part in progress, in which packs start at
// multiples of the vector length: in band storage each step would load what the last one stored, shifted.
#pragma once

#include <cstdint>

#include "core/compact_view.hpp"

namespace morse::kernels {

template <class T>
struct BandKernels {
    /// The elements of memory that `cholesky` needs for so many diagonals under the main one.
    Index (*cholesky_memory)(Index kd);
    /// Factors a lower band until it nears a pivot that needs care. Returns the number of finished columns;
    /// the others are untouched.
    Index (*cholesky)(const Band<T>& A, T* memory);

    Index (*lu_memory)(Index kl, Index ku);
    /// As lapack::gbtrf.
    Index (*lu)(const Band<T>& A, std::int32_t* ipiv, T* memory);

    /// Applies gbtrf's interchanges and multipliers to a contiguous vector.
    void (*eliminate)(const Band<const T>& LU, const std::int32_t* ipiv, T* x);
};

} // namespace morse::kernels
