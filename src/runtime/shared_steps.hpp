// A long series of like steps, which a crew shares for as long as that is measured to pay.
#pragma once

#include "runtime/crew.hpp"
#include "runtime/timed_choice.hpp"

namespace morse::runtime {

class SharedSteps {
public:
    using Job = void (*)(const void* context, int piece, int pieces);

    explicit SharedSteps(const Crew& crew);

    /// Calls job(context, piece, pieces) for each of one piece, or of as many as the crew has threads.
    void take(Job job, const void* context);

private:
    const Crew& crew_;
    TimedChoice choice_;
};

} // namespace morse::runtime
