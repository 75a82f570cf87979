#include "sparse/krylov/machine.hpp"

namespace morse::sparse {

std::unique_ptr<Machine> make_gpu_machine(Precision /*precision*/, Index /*n*/, const void* /*address*/)
{
    throw failure(Status::GpuFailed, "the GPU plug-in has no sparse solvers");
}

Array<std::byte> fetch_from_device(const void* /*address*/, Index /*bytes*/)
{
    throw failure(Status::GpuFailed, "the GPU plug-in has no sparse solvers");
}

} // namespace morse::sparse
