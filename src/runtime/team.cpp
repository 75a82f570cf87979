#include "runtime/team.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cstring>
#include <pthread.h>
#include <utility>

#include "runtime/openmp.hpp"
#include "runtime/pool.hpp"
#include "runtime/thread_count.hpp"
#include "runtime/threads.hpp"

namespace morse::runtime {
namespace {

thread_local bool is_limited = false;

alignas(64) pthread_mutex_t team_mutex = PTHREAD_MUTEX_INITIALIZER;
std::atomic<int> callers{0};

/// Registered at load time, since the host may use OpenMP and fork before it first calls us.
__attribute__((constructor)) void watch_for_forks()
{
    pthread_atfork(nullptr, nullptr, [] {
        team_mutex = PTHREAD_MUTEX_INITIALIZER;
        callers = 0;
        forget_history();
        forget_pools();
    });
}

struct alignas(64) Team {
    TeamBody body;
    void* context;
    int threads;
    femode_t modes;
    double start; ///< When the region began, in those that are timed; else 0.
};

/// The threads may be the host's, so they get their own modes back.
template <class Work>
void work_in(const Team& team, const Work& work)
{
    femode_t own_modes{};
    fegetmode(&own_modes);
    const bool differ = std::memcmp(&own_modes, &team.modes, sizeof own_modes) != 0;
    if (differ) {
        fesetmode(&team.modes);
    }
    const OneThread inside;
    work();
    if (differ) {
        fesetmode(&own_modes);
    }
}

/// The running team. Only the holder of team_mutex has one.
Team current_team;

/// A job's description is a chain of pointers through the frames just above its context, and each link would
/// be a separate wait for the caller's cache.
void prefetch_job(const void* context)
{
    constexpr int lines = 10;
    for (int line = 0; line < lines; ++line) {
        __builtin_prefetch(static_cast<const char*>(context) + 64 * line);
    }
}

void join_team(void* context)
{
    prefetch_job(context);
    const Team& team = current_team;
    const int thread = openmp()->get_thread_num();
    const int size = std::min(team.threads, openmp()->get_num_threads());
    if (team.start != 0 && thread == 1) {
        note_handoff(now() - team.start);
    }
    if (thread < size) {
        work_in(team, [&] { team.body(team.context, thread, size); });
    }
}

bool run_on_workers(int threads, int limit, TeamBody body, void* context)
{
    // Cancellation while waiting for the deputy would leave the mutex held.
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&team_mutex);
    static unsigned regions = 0;
    current_team = {body, context, threads, {}, ++regions % 4 == 0 ? now() : 0};
    fegetmode(&current_team.modes);
    const bool ran = run_parallel_region(threads, limit, join_team, context);
    pthread_mutex_unlock(&team_mutex);
    pthread_setcancelstate(cancel_state, nullptr);
    return ran;
}

} // namespace

OneThread::OneThread(bool applies) : was_limited_(std::exchange(is_limited, applies || is_limited)) {}

OneThread::~OneThread()
{
    is_limited = was_limited_;
}

bool is_limited_to_one_thread()
{
    return is_limited;
}

void run_team(int threads, TeamBody body, void* context)
{
    if (threads <= 1) {
        body(context, 0, 1);
        return;
    }
    // A few callers take turns with all the cores. Many fill the cores themselves.
    const int limit = available_threads();
    const bool cores_are_free = 2 * ++callers <= limit;
    if (!cores_are_free || !run_on_workers(threads, limit, body, context)) {
        const OneThread alone;
        body(context, 0, 1);
    }
    --callers;
    note_region_end();
}

int thread_number()
{
    // A pool that is larger than the team lends its spare threads to tasks.
    return openmp()->get_thread_num() % current_team.threads;
}

void spawn_task(void (*body)(void* context), void* context)
{
    struct Call {
        void (*body)(void*);
        void* context;
    } call{body, context};
    const auto run = [](void* copy) {
        const Call& deferred = *static_cast<Call*>(copy);
        work_in(current_team, [&] { deferred.body(deferred.context); });
    };
    openmp()->task(run, &call, nullptr, sizeof call, alignof(Call), true, 0, nullptr, 0, nullptr);
}

void detail::parallel_for(Index count, int threads, void (*body)(const void*, Index), const void* context)
{
    struct Loop {
        Index count;
        void (*body)(const void*, Index);
        const void* context;
        std::atomic<Index> taken;
    } loop{count, body, context, {0}};
    const auto work = [](void* shared, int thread, int team_size) {
        Loop& job = *static_cast<Loop*>(shared);
        for (Index i = thread; i < job.count;) {
            job.body(job.context, i);
            i = team_size >= job.count ? job.count
                                       : team_size + job.taken.fetch_add(1, std::memory_order_relaxed);
        }
    };
    run_team(static_cast<int>(std::min<Index>(threads, count)), work, &loop);
}

} // namespace morse::runtime
