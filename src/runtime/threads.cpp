#include "runtime/threads.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <pthread.h>
#include <utility>

#include "core/settings.hpp"
#include "runtime/cores.hpp"
#include "runtime/openmp.hpp"
#include "runtime/pool.hpp"
#include "runtime/team.hpp"

namespace morse::runtime {
namespace {

/// Workers spin for at least this many nanoseconds after a region, and then sleep.
constexpr double spin_time = 1e6;
/// Work, in nanoseconds, of which waking them is a small part.
constexpr double worth_waking = 3e5;
/// What each thread of the pool adds to a fork and a join, in nanoseconds, whether it works or not.
constexpr double cost_per_thread = 200;

/// What a thread knows of its own recent calls.
struct History {
    double last_call;  ///< When the last sizeable one ended.
    double burst_work; ///< Their work since the last pause in which the workers fell asleep.
    int processors;    ///< In its affinity mask; 0 when due to be read again.
};

/// When a worker shares its core with another thread, each region waits milliseconds for the scheduler.
/// Short calls are then better off alone, until it is worth trying again.
class Stalls {
public:
    void expect(double start, double nanoseconds) { overdue_at_ = start + 10 * nanoseconds; }

    void note_end(double end)
    {
        const double delay = end - std::exchange(overdue_at_, std::numeric_limits<double>::max());
        in_a_row_ = delay > 1e6 ? std::min(in_a_row_ + 1, 2) : 0;
        if (in_a_row_ == 2) {
            delay_ = std::min(delay, 1e7);
            retry_at_ = end + 20 * delay_;
        }
    }

    bool outweigh(double start, double nanoseconds) const
    {
        return start < retry_at_ && nanoseconds < 2 * delay_;
    }

private:
    double overdue_at_ = std::numeric_limits<double>::max();
    double retry_at_ = 0;
    double delay_ = 0;
    int in_a_row_ = 0;
};

thread_local Stalls stalls;
thread_local History history;
thread_local bool is_in_team = false;

alignas(64) pthread_mutex_t team_mutex = PTHREAD_MUTEX_INITIALIZER;
std::atomic<int> callers{0};

/// Registered at load time, since the host may use OpenMP and fork before it first calls us.
__attribute__((constructor)) void watch_for_forks()
{
    pthread_atfork(nullptr, nullptr, [] {
        team_mutex = PTHREAD_MUTEX_INITIALIZER;
        callers = 0;
        history = {};
        stalls = {};
        forget_pools();
    });
}

double now()
{
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

/// OpenMP's default team size as the runtime started with it; any other was set by the program.
int initial_max_threads(const OpenMP& omp)
{
    static std::atomic<int> first_seen{0};
    if (first_seen == 0) {
        first_seen = settings().omp_threads > 0 ? settings().omp_threads : omp.get_num_procs();
    }
    return first_seen;
}

/// Nanoseconds until a spinning worker hears of a region. It tells how far apart the cores are, which changes
/// as threads move: those that share no cache need several times the work to repay moving the data.
alignas(64) std::atomic<double> handoff{0};

/// Slow to rise, since a sleeping or interrupted worker says nothing about the distance.
void note_handoff(double sample)
{
    const double estimate = handoff.load(std::memory_order_relaxed);
    handoff.store(std::min(sample, 1.25 * estimate + 100), std::memory_order_relaxed);
}

/// The least work, in nanoseconds, that is worth giving to a thread.
double least_useful_share()
{
    return std::clamp(20 * (handoff.load(std::memory_order_relaxed) - 400), detail::least_share,
                      8 * detail::least_share);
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
    femode_t own_modes;
    fegetmode(&own_modes);
    fesetmode(&team.modes);
    const bool was_in_team = std::exchange(is_in_team, true);
    work();
    is_in_team = was_in_team;
    fesetmode(&own_modes);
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

int available_threads()
{
    const Settings& chosen = settings();
    if (is_in_team || chosen.forced_threads == 1 ||
        (chosen.forced_threads == 0 && chosen.blas_threads == 1)) {
        return 1;
    }
    const OpenMP* omp = openmp();
    if (omp == nullptr || omp->in_parallel() != 0) {
        return 1;
    }
    if (chosen.forced_threads > 0) {
        return chosen.forced_threads;
    }
    if (history.processors == 0) {
        history.processors = omp->get_num_procs();
    }
    const int cores = usable_cores(history.processors);
    const int max_threads = omp->get_max_threads();
    if (chosen.blas_threads == 0) {
        return std::min(cores, max_threads);
    }
    const bool set_by_program = max_threads != initial_max_threads(*omp);
    return std::min({cores, chosen.blas_threads, set_by_program ? max_threads : cores});
}

int detail::threads_for_large(double nanoseconds)
{
    if (is_in_team) {
        return 1;
    }
    const double start = now();
    if (start - history.last_call > spin_time || nanoseconds > worth_waking) {
        history = {};
    }
    history.last_call = start + std::min(nanoseconds, worth_waking);
    history.burst_work += nanoseconds;
    if (history.burst_work < worth_waking ||
        (stalls.outweigh(start, nanoseconds) && settings().forced_threads == 0)) {
        return 1;
    }
    stalls.expect(start, nanoseconds);
    const int available = available_threads();
    if (available == 1 || nanoseconds < (needs_deputy() ? worth_waking : cost_per_thread * available)) {
        return 1;
    }
    const int threads =
        static_cast<int>(std::clamp<double>(nanoseconds / least_useful_share(), 1, available));
    if (threads == 1) {
        // Only a region measures the distance again, so one is let through now and then.
        handoff.store(0.998 * handoff.load(std::memory_order_relaxed), std::memory_order_relaxed);
    }
    return threads;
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
        const bool was_in_team = std::exchange(is_in_team, true);
        body(context, 0, 1);
        is_in_team = was_in_team;
    }
    --callers;
    history.last_call = now();
    stalls.note_end(history.last_call);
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
