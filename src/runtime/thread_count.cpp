// How many threads a call may use, and how many repay their cost.
#include "runtime/thread_count.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "core/settings.hpp"
#include "runtime/cores.hpp"
#include "runtime/openmp.hpp"
#include "runtime/pool.hpp"
#include "runtime/series.hpp"
#include "runtime/team.hpp"
#include "runtime/threads.hpp"
#include "runtime/timed_choice.hpp"

namespace morse::runtime {
namespace {

/// Workers spin for at least this many nanoseconds after a region, and then sleep.
constexpr double spin_time = 1e6;
/// Work, in nanoseconds, of which waking them is a small part.
constexpr double worth_waking = 3e5;
/// What each thread of the pool adds to a fork and a join, in nanoseconds, whether it works or not.
constexpr double cost_per_thread = 200;

/// The least work for a thread on cores that are far apart.
constexpr double farthest_share = 4 * detail::least_share;

/// What a thread knows of its own recent calls.
struct History {
    double last_call;  ///< When the last sizeable one ended.
    double burst_work; ///< Their work since the last pause in which the workers fell asleep.
    int processors;    ///< In its affinity mask; 0 when due to be read again.
    bool suits_standby;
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
thread_local Series series;
/// Whether the calls of a series are shared as if the cores were near.
thread_local TimedChoice eagerness(true, 4);
thread_local double own_region_end = 0;

/// When any thread last ended an OpenMP region that was no part of a series.
alignas(64) std::atomic<double> other_region_end{0};

void note_end()
{
    history.last_call = now();
    stalls.note_end(history.last_call);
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

alignas(64) std::atomic<int> program_threads{0};

/// The settings of the same names, after the program's own number has taken their place.
struct Limits {
    int forced_threads;
    int blas_threads;
};

Limits limits()
{
    const Settings& given = settings();
    const int own = program_threads.load(std::memory_order_relaxed);
    if (own == 0) {
        return {given.forced_threads, given.blas_threads};
    }
    return {given.forced_threads > 0 ? own : 0, own};
}

double share_of_call(double start, double nanoseconds)
{
    if (!series.includes_call()) {
        return least_useful_share();
    }
    return eagerness.shares_step(nanoseconds, [=] { return start; }) ? detail::least_share : farthest_share;
}

} // namespace

double least_useful_share()
{
    return std::clamp(10 * (handoff.load(std::memory_order_relaxed) - 400), detail::least_share,
                      farthest_share);
}

double now()
{
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

/// Slow to rise, since a sleeping or interrupted worker says nothing about the distance.
void note_handoff(double sample)
{
    const double estimate = handoff.load(std::memory_order_relaxed);
    handoff.store(std::min(sample, 1.25 * estimate + 100), std::memory_order_relaxed);
}

bool workers_may_sleep()
{
    // The last call's expected end stands for the present, to spare a look at the clock.
    return history.last_call - own_region_end > spin_time;
}

void note_region_end(RegionKind kind)
{
    note_end();
    own_region_end = history.last_call;
    if (kind == RegionKind::Team || !series.includes_call()) {
        other_region_end.store(history.last_call, std::memory_order_relaxed);
    }
}

bool call_suits_standby()
{
    return history.suits_standby;
}

void note_standby_end(bool helped)
{
    const double expected_end = history.last_call;
    note_end();
    series.note_help(history.last_call, helped, history.last_call - expected_end);
}

void forget_history()
{
    history = {};
    stalls = {};
    series = {};
}

void set_thread_limit(int threads)
{
    constexpr int most = 1024; // As for MORSE_NUM_THREADS.
    program_threads.store(std::min(threads, most), std::memory_order_relaxed);
}

int thread_limit()
{
    const Limits chosen = limits();
    const OpenMP* omp = openmp();
    if (omp == nullptr) {
        return 1;
    }
    if (chosen.forced_threads > 0) {
        return chosen.forced_threads;
    }
    const int cores = usable_cores(omp->get_num_procs());
    const int wanted = chosen.blas_threads > 0 ? chosen.blas_threads : settings().omp_threads;
    return wanted > 0 ? std::min(cores, wanted) : cores;
}

int available_threads()
{
    const Limits chosen = limits();
    if (is_limited_to_one_thread() || chosen.forced_threads == 1 ||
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
    if (is_limited_to_one_thread()) {
        return 1;
    }
    const double start = now();
    series.note_call(start - history.last_call, nanoseconds);
    if (start - history.last_call > spin_time || nanoseconds > worth_waking) {
        history = {};
    }
    history.last_call = start + std::min(nanoseconds, worth_waking);
    history.burst_work += nanoseconds;
    if (history.burst_work < worth_waking ||
        (stalls.outweigh(start, nanoseconds) && settings().forced_threads == 0)) {
        return 1;
    }
    const int available = available_threads();
    if (available == 1 || (needs_deputy() && nanoseconds < worth_waking)) {
        return 1;
    }
    history.suits_standby = series.suits_standby(start, other_region_end.load(std::memory_order_relaxed)) &&
                            !settings().steers_openmp;
    if (!history.suits_standby && nanoseconds < cost_per_thread * available) {
        return 1;
    }
    const double share = share_of_call(start, nanoseconds);
    const int threads = static_cast<int>(std::clamp<double>(nanoseconds / share, 1, available));
    if (threads == 1) {
        // Only a region measures the distance again, so one is let through now and then.
        handoff.store(0.998 * handoff.load(std::memory_order_relaxed), std::memory_order_relaxed);
    } else {
        stalls.expect(start, nanoseconds);
    }
    return threads;
}

} // namespace morse::runtime
