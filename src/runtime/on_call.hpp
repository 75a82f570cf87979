// A thread of our own, which starts when first summoned and sleeps between summonses.
#pragma once

#include <atomic>
#include <semaphore.h>

namespace morse::runtime {

/// It leaves after an idle second, since a process whose own threads have all ended would otherwise live on.
/// The object must outlive it. One thread summons at a time.
class OnCall {
public:
    /// Has the thread call work(context) once more. Those are the same each time. False if a thread is
    /// refused.
    bool summon(void (*work)(void*), void* context);

    bool is_busy() const { return summonses_.load(std::memory_order_relaxed) > 0; }

    /// For the child of a fork.
    void forget() { summonses_ = absent; }

private:
    static constexpr int absent = -1;

    void serve();

    std::atomic<int> summonses_{absent}; ///< Those not yet served in full.
    sem_t bell_{};
    void (*work_)(void*) = nullptr;
    void* context_ = nullptr;
};

} // namespace morse::runtime
