// The OpenMP runtime, reached through the GOMP entry points that GCC's, LLVM's and Intel's all export.
// Pragmas would make it a load-time dependency, and loading it can pin the process to one core.
#pragma once

#include <sys/types.h>

namespace morse::runtime {

struct OpenMP {
    /// `#pragma omp parallel num_threads(threads)`
    void (*parallel)(void (*body)(void*), void* data, unsigned threads, unsigned flags);
    /// `#pragma omp task`
    void (*task)(void (*body)(void*), void* data, void (*copy)(void*, void*), long size, long alignment,
                 bool deferrable, unsigned flags, void** depend, int priority, void* detach);
    int (*get_thread_num)();
    int (*get_num_threads)();
    int (*get_max_threads)();
    int (*get_num_procs)();
    int (*in_parallel)();
    /// The process in which we loaded the runtime, or 0 when the host brought it.
    pid_t loaded_in;
    /// How many milliseconds the idle threads of the caller's next teams spin. Null in GCC's runtime.
    int (*get_blocktime)() = nullptr;
    void (*set_blocktime)(int) = nullptr;
};

/// The host's runtime if it has one, else GCC's; null while there is none to be had.
const OpenMP* openmp();

} // namespace morse::runtime
