// How threads share the turns of a loop.
#pragma once

#include <atomic>

#include "core/scalar.hpp"

namespace morse::runtime {

struct Loop {
    Index count;
    void (*body)(const void* context, Index i);
    const void* context;

    /// Takes the turn of the thread's own number, and then any that are left. `taken` counts those, from 0.
    void do_share(int thread, int threads, std::atomic<Index>& taken) const
    {
        for (Index i = thread; i < count;) {
            body(context, i);
            i = threads >= count ? count : threads + taken.fetch_add(1, std::memory_order_relaxed);
        }
    }
};

} // namespace morse::runtime
