#include "runtime/loader_probe.hpp"

#include <ctime>
#include <dlfcn.h>
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace morse::runtime {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_t probe;
bool is_probe_waiting = false;

__attribute__((constructor)) void watch_for_forks()
{
    pthread_atfork(nullptr, nullptr, [] {
        mutex = PTHREAD_MUTEX_INITIALIZER;
        is_probe_waiting = false;
    });
}

void* enter_loader(void* /*unused*/)
{
    Dl_info place{};
    dladdr(&probe, &place);
    return nullptr;
}

bool gets_in()
{
    if (is_probe_waiting) {
        is_probe_waiting = pthread_tryjoin_np(probe, nullptr) != 0;
        if (is_probe_waiting) {
            return false;
        }
    }
    if (pthread_create(&probe, nullptr, enter_loader, nullptr) != 0) {
        return false;
    }
    constexpr long second = 1000000000;
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    const long nanoseconds = deadline.tv_nsec + second / 4;
    deadline = {deadline.tv_sec + nanoseconds / second, nanoseconds % second};
    is_probe_waiting = pthread_timedjoin_np(probe, nullptr, &deadline) != 0;
    return !is_probe_waiting;
}

} // namespace

bool is_loader_open()
{
#if __has_include(<sys/single_threaded.h>)
    if (__libc_single_threaded != 0) {
        return true;
    }
#endif
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&mutex);
    const bool is_open = gets_in();
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(cancel_state, nullptr);
    return is_open;
}

} // namespace morse::runtime
