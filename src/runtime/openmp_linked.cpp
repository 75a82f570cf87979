// The static library uses the OpenMP runtime that the program is linked with.
#include "runtime/openmp.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
void GOMP_task(void (*)(void*), void*, void (*)(void*, void*), long, long, bool, unsigned, void**, int,
               void*);
int omp_get_thread_num();
int omp_get_num_threads();
int omp_get_max_threads();
int omp_get_num_procs();
int omp_in_parallel();
}
// NOLINTEND(readability-identifier-naming)

namespace morse::runtime {

const OpenMP* openmp()
{
    static constexpr OpenMP linked{
        GOMP_parallel,       GOMP_task,         omp_get_thread_num, omp_get_num_threads,
        omp_get_max_threads, omp_get_num_procs, omp_in_parallel,    0};
    return &linked;
}

} // namespace morse::runtime
