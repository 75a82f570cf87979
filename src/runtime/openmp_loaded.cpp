// The shared library finds or loads the OpenMP runtime at the first threaded call.
#include "runtime/openmp.hpp"

#include <atomic>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "runtime/cores.hpp"
#include "runtime/loader.hpp"
#include "runtime/loader_probe.hpp"

namespace morse::runtime {
namespace {

constexpr const char* gcc_runtime = "libgomp.so.1";

OpenMP entry_points;
bool is_complete = false;

template <class Function>
bool bind(void* library, const char* name, Function*& function)
{
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
}

bool bind_all(void* library)
{
    OpenMP& omp = entry_points;
    if (library == nullptr) {
        return false;
    }
    if (bind(library, "kmp_set_blocktime", omp.set_blocktime)) {
        bind(library, "kmp_get_blocktime", omp.get_blocktime);
    }
    return bind(library, "GOMP_parallel", omp.parallel) && bind(library, "GOMP_task", omp.task) &&
           bind(library, "omp_get_thread_num", omp.get_thread_num) &&
           bind(library, "omp_get_num_threads", omp.get_num_threads) &&
           bind(library, "omp_get_max_threads", omp.get_max_threads) &&
           bind(library, "omp_get_num_procs", omp.get_num_procs) &&
           bind(library, "omp_in_parallel", omp.in_parallel);
}

/// Also keeps the library loaded, should the host close it.
void* already_loaded(const char* name)
{
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void* host_runtime()
{
    Dl_info place{};
    const void* symbol = dlsym(RTLD_DEFAULT, "GOMP_parallel");
    return symbol != nullptr && dladdr(symbol, &place) != 0 ? already_loaded(place.dli_fname) : nullptr;
}

void* load_gcc_runtime()
{
    // Under OMP_PROC_BIND it pins the thread that loads it, and the host's children would inherit that.
    const Affinity before;
    void* library = dlopen(gcc_runtime, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    before.restore();
    entry_points.loaded_in = getpid();
    return library;
}

void find_runtime()
{
    const LoaderUse use;
    // Sharing the host's threads is best: those of a second runtime would spin on the same cores.
    is_complete =
        bind_all(host_runtime()) || bind_all(already_loaded(gcc_runtime)) || bind_all(load_gcc_runtime());
    if (!is_complete && settings().verbose) {
        log_line("running on one thread: cannot load %s", gcc_runtime);
    }
    dlerror(); // The host must not find our failed look-ups there.
}

} // namespace

const OpenMP* openmp()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static std::atomic<bool> has_looked{false};
    if (!has_looked.load(std::memory_order_acquire)) {
        if (!is_loader_open()) {
            return nullptr;
        }
        pthread_once(&once, find_runtime);
        has_looked.store(true, std::memory_order_release);
    }
    return is_complete ? &entry_points : nullptr;
}

} // namespace morse::runtime
