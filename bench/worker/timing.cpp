#include "timing.hpp"

namespace bench {
namespace {

/// Long against the clock's resolution, and short against the time between interrupts.
constexpr double shortest_sample = 20e-6;

/// What a reading of the clock adds to an interval.
double clock_cost()
{
    constexpr int readings = 200;
    double least = 1;
    for (int trial = 0; trial < 5; ++trial) {
        const double start = seconds_now();
        double end = start;
        for (int i = 0; i < readings; ++i) {
            end = seconds_now();
        }
        least = std::min(least, (end - start) / readings);
    }
    return least;
}

class Sampler {
public:
    explicit Sampler(Problem& timed) : problem(timed) {}

    /// Seconds per call, over as many batches as fill a sample.
    double sample()
    {
        double elapsed = 0;
        Index batches = 0;
        Index calls = 0;
        while (elapsed < shortest_sample) {
            if (uses_left < passes) {
                problem.restore();
                uses_left = problem.uses;
            }
            const double start = seconds_now();
            problem.repeat(passes);
            const double batch = seconds_now() - start;
            elapsed += batch;
            ++batches;
            calls += passes * problem.copies;
            uses_left -= passes;
            if (batch < shortest_sample) {
                passes = std::min(2 * passes, problem.uses);
            }
        }
        return (elapsed - overhead * static_cast<double>(batches)) / static_cast<double>(calls);
    }

private:
    Problem& problem;
    double overhead = clock_cost();
    Index passes = 1;
    Index uses_left = 0;
};

} // namespace

double time_round(Problem& problem, double warm_up, double duration)
{
    Sampler sampler(problem);
    for (const double end = seconds_now() + warm_up; seconds_now() < end;) {
        sampler.sample();
    }
    const double end = seconds_now() + duration;
    std::vector<double> samples{sampler.sample()};
    while (seconds_now() < end) {
        samples.push_back(sampler.sample());
    }
    std::sort(samples.begin(), samples.end());
    return samples[(samples.size() - 1) / 2];
}

} // namespace bench
