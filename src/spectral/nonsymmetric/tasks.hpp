// Tasks that each need a buffer.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/scratch.hpp"
#include "core/view.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"
#include "spectral/nonsymmetric/sizes.hpp"

namespace morse::spectral::nonsymmetric {

/// Whether other cores should work on a matrix. Moving one that fills only so many caches to distant cores
/// costs more than they save.
template <class T>
bool is_worth_sharing(Index order, double caches = 0.6)
{
    const double filled = caches_filled<T>(order);
    return filled > caches || (filled > caches / 4 && runtime::Crew::distance() == 1) ||
           settings().tile_size != 0;
}

/// Tasks that their owner takes from the front, and idle threads from the back.
class alignas(64) TaskRange {
public:
    /// Returns false when none is left.
    bool take(runtime::Range all, bool is_owner, Index& task)
    {
        constexpr std::int64_t from_back = std::int64_t{1} << 32;
        const std::int64_t before = taken_.fetch_add(is_owner ? 1 : from_back, std::memory_order_relaxed);
        task = all.first + (is_owner ? before % from_back : all.count - 1 - before / from_back);
        return before % from_back + before / from_back < all.count;
    }

private:
    std::atomic<std::int64_t> taken_{0};
};

/// Calls task(i, buffer) for each i in [0, count). A thread keeps to neighbouring tasks while it can: they
/// share cache lines, and it had them last time. The first thread uses `own`. Others borrow a buffer of that
/// size, and take no part if it is refused.
template <class T, class Task>
void for_each_task(Index count, double nanoseconds, Vector<T> own, const Task& task)
{
    const auto threads = static_cast<int>(std::min<Index>(runtime::threads_for(nanoseconds), count));
    if (threads <= 1) {
        for (Index i = 0; i < count; ++i) {
            task(i, own.data);
        }
        return;
    }
    TaskRange ranges[16];
    const Index range_count = std::min<Index>(threads, std::ssize(ranges));
    const auto take_tasks = [&](Index thread, T* buffer) {
        for (Index visit = 0; visit < range_count; ++visit) {
            const Index r = (thread + visit) % range_count;
            for (Index i = 0; ranges[r].take(runtime::share(count, 1, range_count, r), visit == 0, i);) {
                task(i, buffer);
            }
        }
    };
    runtime::parallel_for(threads, threads, [&](Index thread) {
        if (thread == 0) {
            take_tasks(thread, own.data);
        } else if (const Scratch<T> buffer(own.size); buffer) {
            take_tasks(thread, buffer.data());
        }
    });
}

} // namespace morse::spectral::nonsymmetric
