// Our CUDA kernels for matrices of bits.
#pragma once

#include <cuda_runtime_api.h>

#include "runtime/gpu_bits.hpp"

namespace morse::gpu::cuda {

/// As Stream::run_bits. Returns the status of the launch.
cudaError_t run_bits(cudaStream_t stream, runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                     const bits::Out& C);

} // namespace morse::gpu::cuda
