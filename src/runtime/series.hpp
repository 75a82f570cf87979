// When a thread's calls form a series that suits the standby threads. Times are in nanoseconds.
#pragma once

#include <algorithm>

namespace morse::runtime {

/// Those threads and OpenMP's must not spin on the same cores. So the calls have to be short, with little
/// room between them for regions of the host's, and our own last region for other work has to be long past.
class Series {
public:
    /// A call with this much work begins, `gap` after the last one ended.
    void note_call(double gap, double work)
    {
        density_ = std::clamp(density_ + work - 4 * std::max(gap, 0.0), 0.0, 20 * least_density);
        work_ = work;
    }

    bool includes_call() const { return work_ < longest_call && density_ > least_density; }

    bool suits_standby(double time, double other_region_end) const
    {
        return includes_call() && time > retry_at_ && time > other_region_end + settling_time;
    }

    /// Threads that keep coming late have lost their cores to others.
    void note_help(double time, bool came)
    {
        missed_ = std::max(0.0, missed_ + (came ? -work_ / 4 : work_));
        if (missed_ > most_missed) {
            missed_ = 0;
            retry_at_ = time + 50 * most_missed;
        }
    }

private:
    static constexpr double longest_call = 64e3;
    static constexpr double least_density = 1e5;
    /// OpenMP's threads spin for some milliseconds after we leave them. That is a small part of this.
    static constexpr double settling_time = 1e8;
    /// Enough to outlast that spinning.
    static constexpr double most_missed = 2e7;

    double density_ = 0; ///< Recent work, less four times the gaps in it.
    double work_ = 0;
    double missed_ = 0; ///< Recent work that was done without help, less a quarter of the rest.
    double retry_at_ = 0;
};

} // namespace morse::runtime
