// Our kernels for the sparse solvers. Each returns the status of its launch.
#pragma once

#include <cuda_runtime_api.h>

#include "sparse/krylov/device.hpp"

namespace morse::gpu::cuda {

cudaError_t run_pass(cudaStream_t stream, sparse::Precision precision, const sparse::DeviceRequest::Run& job);
/// z starts as zeros.
cudaError_t relax(cudaStream_t stream, sparse::Precision precision, const sparse::DeviceRequest::Relax& job);

} // namespace morse::gpu::cuda
