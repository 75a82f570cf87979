// Threads that stay at hand for a long series of jobs, each too short to repay a parallel region.
#pragma once

#include <atomic>
#include <cstring>

#include "core/scalar.hpp"

namespace morse::runtime {

/// One thread leads, and the others poll for its jobs. The leader does any piece whose helper has not begun
/// it, so it never waits for a thread to be scheduled.
class Crew {
public:
    /// Calls lead(crew) on one thread. The crew has at most `threads`, the leader included.
    template <class Lead>
    static void run(int threads, const Lead& lead)
    {
        if (threads <= 1) {
            lead(Crew(nullptr, 1));
            return;
        }
        run_on_team(
            threads,
            [](const void* context, const Crew& crew) { (*static_cast<const Lead*>(context))(crew); }, &lead);
    }

    int size() const { return size_; }

    /// How many times more work a piece needs to repay its messages than on cores that share a cache.
    static double distance();

    /// The sum of job(piece) over at most size() pieces, in order. A piece goes to the same thread each time.
    /// The job is copied to that thread, so it should hold what changes by value.
    template <class Job>
    auto sum(int pieces, const Job& job) const
    {
        using Result = decltype(job(0));
        static_assert(std::is_trivially_copyable_v<Job> && sizeof(Job) <= sizeof Mailbox::job);
        static_assert(std::is_trivially_copyable_v<Result> && sizeof(Result) <= sizeof Mailbox::result);
        for (int piece = 1; piece < pieces; ++piece) {
            Mailbox& box = mailboxes_[piece];
            std::memcpy(box.job, &job, sizeof job);
            box.run = [](Mailbox& mine, int number) {
                const Result result = (*reinterpret_cast<const Job*>(mine.job))(number);
                std::memcpy(mine.result, &result, sizeof result);
            };
            box.state.store(State::Posted, std::memory_order_release);
        }
        Result total = job(0);
        for (int piece = 1; piece < pieces; ++piece) {
            finish(piece);
            Result result;
            std::memcpy(&result, mailboxes_[piece].result, sizeof result);
            total = total + result;
        }
        return total;
    }

private:
    enum class State : unsigned char { Empty, Posted, Taken, Closed };

    struct alignas(64) Mailbox {
        std::atomic<State> state{State::Empty};
        void (*run)(Mailbox& box, int piece);
        alignas(16) std::byte result[16];
        alignas(16) std::byte job[224];
    };

    Crew(Mailbox* mailboxes, int size) : mailboxes_(mailboxes), size_(size) {}

    static void run_on_team(int threads, void (*lead)(const void*, const Crew&), const void* context);
    bool run_if_posted(int piece) const;
    void finish(int piece) const;
    void help(int piece) const;

    Mailbox* mailboxes_;
    int size_;
};

} // namespace morse::runtime
