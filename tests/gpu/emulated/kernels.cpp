// Our CUDA kernels, as C++.
#include "gpu/cuda/bits.cu"
#include "gpu/cuda/elements.cu"
#include "gpu/cuda/inverses.cu"
#include "gpu/cuda/lu_leaf.cu"
#include "gpu/cuda/qr_leaf.cu"
#include "gpu/cuda/sparse_kernels.cu"

namespace morse::gpu::cuda {

__align__(16) thread_local unsigned char dynamic_shared_memory[1 << 17];

} // namespace morse::gpu::cuda
