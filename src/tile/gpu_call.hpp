// One call on the GPU, whose operands start and end in the caller's arrays.
#pragma once

#include <initializer_list>

#include "core/trapezoid.hpp"
#include "runtime/gpus.hpp"
#include "tile/gpu_choice.hpp"
#include "tile/tile_matrix.hpp"

namespace morse::tile {

/// LAPACK's info after a failure that spoiled the results. It is MORSE_ERR_UNEXPECTED.
inline constexpr Index gpu_failure = -110;

/// The elements that a Band has, in tile columns.
template <class T>
class GpuArray : public TiledArray<T> {
public:
    template <class Element>
    GpuArray(const Band<Element>& A, Index mb, Index nb)
        : TiledArray<T>(runtime::typed<T>(runtime::untyped(A.matrix)), mb, nb,
                        std::numeric_limits<int>::max())
    {
        this->grid().below = A.below;
        this->grid().above = A.above;
        static_cast<TileMatrix<T>&>(*this) = this->conjugated(A.matrix.conj);
    }

    template <class Element>
    GpuArray(const Band<Element>& A, Index nb) : GpuArray(A, nb, nb)
    {
    }
};

using Grids = std::initializer_list<runtime::Grid*>;

/// How many this thread has made.
unsigned calls_finished_on_gpus();

namespace detail {
std::optional<Index> end_gpu_call(runtime::GpuBackend& gpus, runtime::Outcome outcome, Grids results,
                                  Grids others);
}

/// Calls submit(executor, info), and returns info once the results are home. After a failure it returns
/// nothing if all arrays are as they were. Otherwise it fills the results with NaN, and returns gpu_failure.
template <class Submit>
std::optional<Index> call_on_gpus(int devices, Grids results, Grids others, const Submit& submit)
{
    runtime::GpuBackend gpus(devices);
    std::atomic<Index> info{0};
    const runtime::Outcome outcome = gpus.run([&](runtime::Executor& executor) {
        for (runtime::Grid* grid : results) {
            executor.send_home(*grid);
        }
        submit(static_cast<runtime::GpuExecutor&>(executor), info);
    });
    const std::optional<Index> failure = detail::end_gpu_call(gpus, outcome, results, others);
    return failure == 0 ? info.load() : failure;
}

} // namespace morse::tile
