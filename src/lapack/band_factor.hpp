// What the two band factorizations share, and offer to the drivers.
#pragma once

#include "blas/product.hpp"
#include "kernels/band.hpp"
#include "lapack/pivots.hpp"
#include "runtime/shared_steps.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {

struct Factored {
    Index info;
    bool has_solved = false; ///< Only some paths take the right-hand sides along.
};

/// As pbtrf and gbtrf. Solving with L while it is being made saves a pass over it.
template <class T>
Factored factor_definite_band(const Band<T>& A, const kernels::Sides<T>& sides);
template <class T>
Factored factor_general_band(const Band<T>& A, Pivot* ipiv, const kernels::Sides<T>& sides);

/// Returns factor(sharing), for a window that takes so many multiply-adds for each of n columns.
/// A thread must get `least_share` nanoseconds of each to repay the traffic at every step.
template <class T, class Factor>
Index with_threads_for_window(Index n, Index products, double least_share, const Factor& factor)
{
    const double time = blas::product_time<T>(static_cast<double>(products));
    const int useful = static_cast<int>(std::min(time / least_share, 64.0));
    Index result = 0;
    const int threads =
        useful < 2 ? 1 : std::min(useful, runtime::threads_for(time * static_cast<double>(n) / 4));
    runtime::Crew::run(threads, [&](const runtime::Crew& crew) {
        runtime::SharedSteps steps(crew);
        const auto run = [](void* self, kernels::Sharing::Job job, const void* window) {
            static_cast<runtime::SharedSteps*>(self)->take(job, window);
        };
        result = factor(kernels::Sharing{crew.size(), run, &steps});
    });
    return result;
}

} // namespace morse::lapack
