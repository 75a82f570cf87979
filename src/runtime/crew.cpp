#include "runtime/crew.hpp"

#include <memory>
#include <sched.h>

#include "core/scratch.hpp"
#include "runtime/spin.hpp"
#include "runtime/team.hpp"
#include "runtime/thread_count.hpp"
#include "runtime/threads.hpp"

namespace morse::runtime {

void Crew::run_on_team(int threads, void (*lead)(const void*, const Crew&), const void* context)
{
    const Scratch<Mailbox> mailboxes(threads);
    if (!mailboxes) {
        lead(context, Crew(nullptr, 1));
        return;
    }
    std::uninitialized_default_construct_n(mailboxes.data(), threads);
    struct Shared {
        Mailbox* mailboxes;
        void (*lead)(const void*, const Crew&);
        const void* context;
    } shared{mailboxes.data(), lead, context};
    const auto work = [](void* address, int thread, int team_size) {
        const Shared& job = *static_cast<Shared*>(address);
        const Crew crew(job.mailboxes, team_size);
        if (thread != 0) {
            crew.help(thread);
            return;
        }
        job.lead(job.context, crew);
        for (int piece = 1; piece < team_size; ++piece) {
            job.mailboxes[piece].state.store(State::Closed, std::memory_order_relaxed);
        }
    };
    run_team(threads, work, &shared);
}

double Crew::distance()
{
    return (1 + 2 * least_useful_share() / detail::least_share) / 3;
}

bool Crew::run_if_posted(int piece) const
{
    Mailbox& box = mailboxes_[piece];
    State expected = State::Posted;
    if (box.state.load(std::memory_order_relaxed) != expected) {
        return false;
    }
    for (std::size_t line = 64; line < sizeof box; line += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(&box) + line);
    }
    if (!box.state.compare_exchange_strong(expected, State::Taken, std::memory_order_acquire)) {
        return false;
    }
    box.run(box, piece);
    box.state.store(State::Empty, std::memory_order_release);
    return true;
}

void Crew::finish(int piece) const
{
    run_if_posted(piece);
    while (!soon([&] { return mailboxes_[piece].state.load(std::memory_order_acquire) == State::Empty; })) {
        sched_yield();
    }
}

void Crew::help(int piece) const
{
    const auto is_closed = [&] {
        return mailboxes_[piece].state.load(std::memory_order_relaxed) == State::Closed;
    };
    while (!is_closed()) {
        if (!soon([&] { return run_if_posted(piece) || is_closed(); })) {
            sched_yield();
        }
    }
}

} // namespace morse::runtime
