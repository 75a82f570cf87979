#include "runtime/team.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <pthread.h>
#include <utility>

#include "runtime/caller_modes.hpp"
#include "runtime/cores.hpp"
#include "runtime/openmp.hpp"
#include "runtime/pool.hpp"
#include "runtime/standby.hpp"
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
        forget_standby();
    });
}

struct alignas(64) Team {
    TeamBody body;
    void* context;
    int threads;
    femode_t modes;
    double start;    ///< When the region began, in those that are timed; else 0.
    int wakers_core; ///< The caller's, if the workers may have been asleep; else -1.
};

template <class Work>
void work_in(const Team& team, const Work& work)
{
    const CallerModes modes(team.modes);
    const OneThread inside;
    work();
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

/// Linux sometimes wakes a thread on its waker's core though others are idle. OpenMP's barriers do not yield,
/// so each would then take a time slice.
void spread(int thread, int wakers_core)
{
    if (thread == 0) {
        sched_yield();
    } else if (sched_getcpu() == wakers_core) {
        Affinity().leave(wakers_core);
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
    if (team.wakers_core >= 0) {
        spread(thread, team.wakers_core);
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
    dismiss_standby();
    static unsigned regions = 0;
    current_team = {body,
                    context,
                    threads,
                    {},
                    ++regions % 4 == 0 ? now() : 0,
                    workers_may_sleep() ? sched_getcpu() : -1};
    fegetmode(&current_team.modes);
    const bool ran = run_parallel_region(threads, limit, join_team, context);
    pthread_mutex_unlock(&team_mutex);
    pthread_setcancelstate(cancel_state, nullptr);
    return ran;
}

void run_region(int threads, TeamBody body, void* context)
{
    // A few callers take turns with all the cores. Many fill the cores themselves.
    const int limit = available_threads();
    const bool cores_are_free = 2 * ++callers <= limit;
    if (!cores_are_free || !run_on_workers(threads, limit, body, context)) {
        const OneThread alone;
        body(context, 0, 1);
    }
    --callers;
}

/// A loop reaches no point of cancellation, so the mutex is safe.
bool ran_on_standby(const Loop& loop, int threads)
{
    if (!call_suits_standby() || threads > most_standby_threads ||
        callers.load(std::memory_order_relaxed) > 0 || pthread_mutex_trylock(&team_mutex) != 0) {
        return false;
    }
    const bool helped = run_on_standby(loop, threads);
    pthread_mutex_unlock(&team_mutex);
    note_standby_end(helped);
    return true;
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
    run_region(threads, body, context);
    note_region_end(RegionKind::Team);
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
    struct Job {
        Loop loop;
        std::atomic<Index> taken;
    } job{{count, body, context}, {0}};
    threads = static_cast<int>(std::min<Index>(threads, count));
    if (ran_on_standby(job.loop, threads)) {
        return;
    }
    const auto work = [](void* address, int thread, int team_size) {
        Job& shared = *static_cast<Job*>(address);
        shared.loop.do_share(thread, team_size, shared.taken);
    };
    run_region(threads, work, &job);
    note_region_end(RegionKind::Loop);
}

} // namespace morse::runtime
