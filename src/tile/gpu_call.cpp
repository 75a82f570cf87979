#include "tile/gpu_call.hpp"

#include "core/verbose.hpp"

namespace morse::tile {
namespace {

thread_local unsigned finished_calls = 0;

/// With all bits set, a number of any precision is NaN.
void fill_with_nan(const runtime::Grid& grid)
{
    for (Index j = 0; j < grid.array.cols; ++j) {
        for (Index i = std::max<Index>(0, j - grid.above); i < std::min(grid.array.rows, j + grid.below + 1);
             ++i) {
            std::memset(grid.block(i, j, 1, 1).data, 0xff, grid.element_size);
        }
    }
}

} // namespace

unsigned calls_finished_on_gpus()
{
    return finished_calls;
}

std::optional<Index> detail::end_gpu_call(runtime::GpuBackend& gpus, runtime::Outcome outcome, Grids results,
                                          Grids others)
{
    for (const Grids& grids : {results, others}) {
        for (runtime::Grid* grid : grids) {
            gpus.forget(*grid);
        }
    }
    if (outcome == runtime::Outcome::Done) {
        ++finished_calls;
        return 0;
    }
    if (gpus.is_home_unchanged()) {
        return std::nullopt;
    }
    log_line("a call on the GPU failed after it had overwritten some input, so its results are NaN");
    for (const runtime::Grid* grid : results) {
        fill_with_nan(*grid);
    }
    return gpu_failure;
}

} // namespace morse::tile
