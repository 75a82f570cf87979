#include "runtime/shared_steps.hpp"

#include "runtime/thread_count.hpp"

namespace morse::runtime {
namespace {

/// The next series starts as the last one ended.
std::atomic<bool> sharing_paid{true};

} // namespace

SharedSteps::SharedSteps(const Crew& crew)
    : crew_(crew), choice_(sharing_paid.load(std::memory_order_relaxed), 1)
{
}

void SharedSteps::take(Job job, const void* context)
{
    const bool paid = choice_.sharing_pays();
    const int pieces = choice_.shares_step(1, now) ? crew_.size() : 1;
    if (choice_.sharing_pays() != paid) {
        sharing_paid.store(!paid, std::memory_order_relaxed);
    }
    crew_.sum(pieces, [=](int piece) {
        job(context, piece, pieces);
        return 0;
    });
}

} // namespace morse::runtime
