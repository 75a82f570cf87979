// Times a problem, with its inputs restored while the clock is stopped.
#pragma once

#include "problem.hpp"

#include <chrono>

namespace bench {

inline double seconds_now()
{
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One round: warms up for `warm_up` seconds, takes samples for `duration` seconds (at least one), and
/// returns their median in seconds per call.
double time_round(Problem& problem, double warm_up, double duration);

} // namespace bench
