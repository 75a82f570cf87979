#include "peak.hpp"

#include "timing.hpp"

#include <atomic>
#include <sched.h>
#include <thread>

namespace bench {
namespace {

// Enough independent chains to hide the latency, and few enough to stay in registers.
#if defined(__x86_64__)
constexpr int chains = 12;
#else
constexpr int chains = 24;
#endif
constexpr int steps = 1 << 18;
constexpr int trials = 8;

/// Returns the number of operations done.
template <typename Real, int Bytes>
[[gnu::always_inline]] inline double multiply_adds()
{
    using Vector [[gnu::vector_size(Bytes)]] = Real;
    volatile Real opaque = 0.5;
    const Vector factor = Vector{} + opaque;
    Vector sums[chains]; // NOLINT(*-avoid-c-arrays): a template argument would lose the vector attribute.
#pragma GCC unroll 24
    for (Vector& sum : sums) {
        sum = Vector{} + opaque;
    }
    for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 24
        for (Vector& sum : sums) {
            sum = sum * factor + factor;
        }
    }
    Vector all{};
#pragma GCC unroll 24
    for (const Vector& sum : sums) {
        all += sum;
    }
    constexpr int lanes = Bytes / sizeof(Real);
    for (int lane = 0; lane < lanes; ++lane) {
        opaque = all[lane];
    }
    return 2.0 * lanes * chains * steps;
}

using Kernel = double (*)(bool single);

double portable(bool single)
{
    return single ? multiply_adds<float, 16>() : multiply_adds<double, 16>();
}

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] double avx2(bool single)
{
    return single ? multiply_adds<float, 32>() : multiply_adds<double, 32>();
}

[[gnu::target("avx512f")]] double avx512(bool single)
{
    return single ? multiply_adds<float, 64>() : multiply_adds<double, 64>();
}
#endif

Kernel kernel_for([[maybe_unused]] const std::string& isa)
{
#if defined(__x86_64__)
    if (isa == "avx512" || isa == "avx2") {
        return isa == "avx512" ? avx512 : avx2;
    }
#endif
    return portable;
}

/// The scheduler needs longer than a measurement to spread new threads.
void bind_to_core(int number)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof(cores), &cores) != 0) {
        return;
    }
    int to_skip = number % CPU_COUNT(&cores);
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &cores) && to_skip-- != 0) {
            CPU_CLR(core, &cores);
        }
    }
    sched_setaffinity(0, sizeof(cores), &cores);
}

} // namespace

std::string best_isa()
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
        return "avx512";
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return "avx2";
    }
#endif
    return "portable";
}

double measure_peak(const std::string& isa, bool single, int threads)
{
    const Kernel kernel = kernel_for(isa);
    std::atomic<int> arrivals = 0;
    double best = 0;
    const auto work = [&](int number) {
        bind_to_core(number);
        double start = 0;
        double operations = 0;
        for (int trial = 0; trial <= trials; ++trial) {
            ++arrivals;
            while (arrivals < (trial + 1) * threads) {
                std::this_thread::yield();
            }
            if (number == 0) {
                const double now = seconds_now();
                // A late start on this thread alone would shorten the interval, but not below its own work.
                best = std::max(best, trial == 0 ? 0 : operations * threads / (now - start));
                start = now;
            }
            operations = trial < trials ? kernel(single) : 0;
        }
    };
    std::vector<std::thread> team;
    team.reserve(threads);
    for (int number = 0; number < threads; ++number) {
        team.emplace_back(work, number);
    }
    for (std::thread& member : team) {
        member.join();
    }
    return best;
}

} // namespace bench
