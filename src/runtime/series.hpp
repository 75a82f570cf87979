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

    /// The call has ended, `delay` later than one thread would have. Threads that keep coming late, or
    /// holding calls up, share their cores with others. That soon outweighs the little that they save.
    void note_help(double time, bool came, double delay)
    {
        const double lost = (came ? 0 : work_) + std::clamp(delay - 10 * work_, 0.0, most_lost / 2);
        lost_ = std::max(0.0, lost_ + lost - work_ / 32);
        if (lost_ > most_lost) {
            lost_ = 0;
            retry_at_ = time + pause_;
            pause_ = std::min(2 * pause_, longest_pause);
        }
    }

private:
    static constexpr double longest_call = 64e3;
    static constexpr double least_density = 1e5;
    /// OpenMP's threads spin for some milliseconds after we leave them. That is a small part of this.
    static constexpr double settling_time = 1e8;
    /// Enough to outlast that spinning.
    static constexpr double most_lost = 2e7;
    static constexpr double longest_pause = 16e9;

    double density_ = 0; ///< Recent work, less four times the gaps in it.
    double work_ = 0;
    double lost_ = 0; ///< Time lost lately, less what the threads saved.
    double pause_ = 1e9;
    double retry_at_ = 0;
};

} // namespace morse::runtime
