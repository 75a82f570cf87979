// As much of CUDA C++ as our kernels use, for the host's compiler. A CUDA thread is a fiber, and runs until
// it meets a barrier; the fibers of a block take turns in random order, so a missing barrier changes results.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's.
#define __global__
#define __device__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ thread_local

using std::copysign, std::fabs, std::fmax, std::ilogb, std::isfinite, std::ldexp, std::max, std::min,
    std::sqrt;

enum cudaError_t { cudaSuccess };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
using cudaStream_t = void*;

struct dim3 {
    dim3(unsigned across = 1, unsigned down = 1) : x(across), y(down) {}
    unsigned x;
    unsigned y;
};

inline thread_local dim3 threadIdx;
inline thread_local dim3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local dim3 gridDim;

void __syncthreads();
void __syncwarp();

namespace emulated {

using Lanes = std::array<unsigned long long, 32>;

int lane();
/// Every lane's value, once all have given theirs.
Lanes gather(unsigned long long value);
/// Lets the other fibers and blocks run.
void pause();
/// Blocks run one after another, or all at once.
void run_grid(dim3 blocks, dim3 threads, bool are_together, const std::function<void()>& kernel);

template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, void** arguments,
                   bool are_together)
{
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)
    {
        run_grid(blocks, threads, are_together, [&] { kernel(*static_cast<Parameters*>(arguments[I])...); });
    }
    (std::index_sequence_for<Parameters...>());
    return cudaSuccess;
}

} // namespace emulated

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel kernel, dim3 blocks, dim3 threads, void** arguments,
                             std::size_t /*shared*/, cudaStream_t /*stream*/)
{
    return emulated::launch(kernel, blocks, threads, arguments, false);
}

template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel kernel, dim3 blocks, dim3 threads, void** arguments,
                                        std::size_t /*shared*/, cudaStream_t /*stream*/)
{
    return emulated::launch(kernel, blocks, threads, arguments, true);
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel /*kernel*/, cudaFuncAttribute /*attribute*/, int /*value*/)
{
    return cudaSuccess;
}

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, int source, int width = 32)
{
    unsigned long long bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = emulated::gather(bits)[emulated::lane() / width * width + (source & (width - 1))];
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int distance)
{
    return __shfl_sync(mask, value, emulated::lane() ^ distance);
}

inline unsigned __reduce_max_sync(unsigned /*mask*/, unsigned value)
{
    return static_cast<unsigned>(std::ranges::max(emulated::gather(value)));
}

inline unsigned __reduce_min_sync(unsigned /*mask*/, unsigned value)
{
    return static_cast<unsigned>(std::ranges::min(emulated::gather(value)));
}

inline unsigned __ballot_sync(unsigned /*mask*/, bool vote)
{
    unsigned votes = 0;
    for (const unsigned long long bit : emulated::gather(vote ? 1U << emulated::lane() : 0)) {
        votes |= static_cast<unsigned>(bit);
    }
    return votes;
}

inline int __ffs(unsigned bits)
{
    return bits == 0 ? 0 : std::countr_zero(bits) + 1;
}

inline int __ffsll(unsigned long long bits)
{
    return bits == 0 ? 0 : std::countr_zero(bits) + 1;
}

inline long long __double_as_longlong(double x)
{
    return std::bit_cast<long long>(x);
}

// These two serve only kernels whose blocks run one after another.
inline void __threadfence() {}

inline unsigned atomicAdd(unsigned* place, unsigned value)
{
    return std::exchange(*place, *place + value);
}

inline void atomicMin(int* place, int value)
{
    *place = std::min(*place, value);
}
// NOLINTEND(readability-identifier-naming)
