#include "runtime/shared_steps.hpp"

#include "runtime/thread_count.hpp"

namespace morse::runtime {
namespace {

constexpr int timed_steps = 6;
/// The untimed ones move the data to where it is used.
constexpr int trial_steps = timed_steps + 2;
constexpr int later_stretch = 400;

/// The next series starts as the last one ended.
std::atomic<bool> sharing_paid{true};

} // namespace

SharedSteps::SharedSteps(const Crew& crew)
    : crew_(crew), is_shared_(sharing_paid.load(std::memory_order_relaxed))
{
}

void SharedSteps::take(Job job, const void* context)
{
    if (left_ == timed_steps) {
        start_ = now();
    } else if (left_ == 0) {
        end_stretch();
    }
    --left_;
    const int pieces = is_shared_ ? crew_.size() : 1;
    crew_.sum(pieces, [=](int piece) {
        job(context, piece, pieces);
        return 0;
    });
}

void SharedSteps::end_stretch()
{
    const double time = now() - start_;
    if (!is_trial_ || time > last_time_) {
        is_shared_ = !is_shared_;
    }
    if (is_trial_) {
        sharing_paid.store(is_shared_, std::memory_order_relaxed);
    }
    is_trial_ = !is_trial_;
    left_ = is_trial_ ? trial_steps : later_stretch;
    last_time_ = time;
}

} // namespace morse::runtime
