// A long series of like steps, which a crew shares for as long as that is measured to pay.
#pragma once

#include "runtime/crew.hpp"

namespace morse::runtime {

/// Steps that pass much data between threads can take twice as long on cores with no common cache as on one
/// core. So now and then a few are taken the other way, and the faster way is kept.
class SharedSteps {
public:
    using Job = void (*)(const void* context, int piece, int pieces);

    explicit SharedSteps(const Crew& crew);

    /// Calls job(context, piece, pieces) for each of one piece, or of as many as the crew has threads.
    void take(Job job, const void* context);

private:
    void end_stretch();

    const Crew& crew_;
    bool is_shared_;
    bool is_trial_ = false;
    int left_ = 40;        ///< Steps in this stretch. The first is short.
    double start_ = 0;     ///< Of its last few steps, which are timed.
    double last_time_ = 0; ///< Of those in the stretch before.
};

} // namespace morse::runtime
