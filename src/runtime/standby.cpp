#include "runtime/standby.hpp"

#include <algorithm>
#include <sched.h>

#include "runtime/caller_modes.hpp"
#include "runtime/cores.hpp"
#include "runtime/on_call.hpp"
#include "runtime/spin.hpp"
#include "runtime/team.hpp"
#include "runtime/thread_count.hpp"

namespace morse::runtime {
namespace {

/// Nanoseconds for which a thread polls after its last share.
constexpr double polling_time = 3e5;

enum class State : unsigned char { Empty, Posted, Taken, Dismissed };

/// One cache line, since each further one would be another wait for the caller's core.
struct alignas(64) Order {
    std::atomic<State> state{State::Empty};
    std::atomic<int> callers_core{0};
    std::atomic<const void*> to_prefetch{nullptr};
    int thread = 0;
    int threads = 0;
    femode_t modes{};
    Loop loop{};
};

struct Worker {
    Order order;
    alignas(64) OnCall thread;
};

/// The first is not used, since the caller is thread 0.
Worker workers[most_standby_threads];
alignas(64) std::atomic<Index> taken{0};
alignas(64) int threads_at_hand = 0;

bool do_share_if_posted(Order& order)
{
    State posted = State::Posted;
    if (!order.state.compare_exchange_strong(posted, State::Taken, std::memory_order_acquire)) {
        return false;
    }
    {
        const CallerModes modes(order.modes);
        order.loop.do_share(order.thread, order.threads, taken);
    }
    order.state.store(State::Empty, std::memory_order_release);
    return true;
}

void poll(void* address)
{
    Order& order = *static_cast<Order*>(address);
    const OneThread inside;
    const auto is_on_callers_core = [&] {
        return order.callers_core.load(std::memory_order_relaxed) == sched_getcpu();
    };
    if (is_on_callers_core()) {
        Affinity().leave(order.callers_core);
    }
    State state = State::Empty;
    const auto has_news = [&] {
        state = order.state.load(std::memory_order_relaxed);
        return state == State::Posted || state == State::Dismissed;
    };
    for (double last_share = now(); state != State::Dismissed && now() - last_share < polling_time;) {
        // On the caller's core, a share would only look like help.
        if (!soon(has_news) || is_on_callers_core()) {
            sched_yield();
            continue;
        }
        const auto* context = static_cast<const char*>(order.to_prefetch.load(std::memory_order_relaxed));
        __builtin_prefetch(context);
        __builtin_prefetch(context + 63);
        if (do_share_if_posted(order)) {
            last_share = now();
        }
    }
}

} // namespace

bool run_on_standby(const Loop& loop, int threads)
{
    femode_t modes{};
    fegetmode(&modes);
    const int core = sched_getcpu();
    taken.store(0, std::memory_order_relaxed);
    for (int thread = 1; thread < threads; ++thread) {
        auto& [order, on_call] = workers[thread];
        order.callers_core.store(core, std::memory_order_relaxed);
        order.to_prefetch.store(loop.context, std::memory_order_relaxed);
        order.thread = thread;
        order.threads = threads;
        order.modes = modes;
        order.loop = loop;
        order.state.store(State::Posted, std::memory_order_release);
        if (!on_call.is_busy() && on_call.summon(poll, &order)) {
            sched_yield(); // If it was woken on this core, it moves at once.
        }
    }
    threads_at_hand = std::max(threads_at_hand, threads);

    const OneThread inside;
    loop.do_share(0, threads, taken);
    bool all_came = true;
    for (int thread = 1; thread < threads; ++thread) {
        Order& order = workers[thread].order;
        if (order.state.load(std::memory_order_relaxed) == State::Posted && do_share_if_posted(order)) {
            all_came = false;
        }
    }
    for (int thread = 1; thread < threads; ++thread) {
        const Order& order = workers[thread].order;
        while (!soon([&] { return order.state.load(std::memory_order_acquire) == State::Empty; })) {
            sched_yield();
        }
    }
    return all_came;
}

void dismiss_standby()
{
    for (int thread = 1; thread < threads_at_hand; ++thread) {
        workers[thread].order.state.store(State::Dismissed, std::memory_order_relaxed);
    }
    threads_at_hand = 0;
}

void forget_standby()
{
    for (Worker& worker : workers) {
        worker.thread.forget();
        worker.order.state = State::Empty;
    }
}

} // namespace morse::runtime
