// The executor for the CPU cores of one process.
#pragma once

#include "runtime/executor.hpp"

namespace morse::runtime {

namespace detail {
void run_on_openmp(int threads, void (*algorithm)(const void*, Executor&), const void* context);
}

/// Calls algorithm(executor) and returns when all that it submitted has run, on at most `threads` threads.
/// With one thread, or no memory for a graph, each task runs as it is submitted.
template <class Algorithm>
void run_on_openmp(int threads, const Algorithm& algorithm)
{
    detail::run_on_openmp(
        threads,
        [](const void* context, Executor& executor) { (*static_cast<const Algorithm*>(context))(executor); },
        &algorithm);
}

} // namespace morse::runtime
