// Checks every routine while the system refuses something, for as long as a call lasts:
//   starved_host allocations BYTES   those of at least this size
//   starved_host addresses BYTES     address space beyond what is in use and this much more
//   starved_host threads COUNT       threads beyond this many
// or has threads compute and fork for so many rounds each, while memory and threads come and go:
//   starved_host storm ROUNDS
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <memory>
#include <pthread.h>
#include <sys/resource.h>
#include <thread>

#include "hosts/common.hpp"
#include "support/random.hpp"
#include "support/routines.hpp"

extern "C" void* __libc_calloc(std::size_t count, std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);

namespace morse::test {
namespace {

constexpr std::size_t unlimited = SIZE_MAX;
std::size_t amount = 0;
std::atomic<std::size_t> least_refused{unlimited};
std::atomic<std::size_t> most_threads{unlimited};
std::atomic<std::size_t> live_threads{0};
std::atomic<int> refusals{0};
std::atomic<int> loads_begun{0};
std::atomic<int> loads_ended{0};

bool refuses(std::size_t bytes)
{
    if (bytes < least_refused) {
        return false;
    }
    ++refusals;
    errno = ENOMEM;
    return true;
}

void limit_addresses(rlim_t bytes)
{
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = std::min(bytes, limit.rlim_max);
    require(setrlimit(RLIMIT_AS, &limit) == 0, "the limit is set");
}

rlim_t addresses_in_use()
{
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
}

/// Counts as a live thread from its creation until the thread ends, however it does.
struct Start {
    void* (*body)(void*);
    void* argument;
    ~Start() { --live_threads; }
};

void* run_counted(void* start)
{
    const std::unique_ptr<Start> owned(static_cast<Start*>(start));
    return owned->body(owned->argument);
}

/// The guard of dsteqr wants memory too.
bool rejects_nan()
{
    using Steqr = void(const char*, const int*, double*, double*, double*, const int*, double*, int*);
    const int n = 2;
    double d[] = {1, 2};
    double e = NAN;
    int info = 0;
    reinterpret_cast<Steqr*>(exported("dsteqr_"))("N", &n, d, &e, nullptr, &n, nullptr, &info);
    return info > 0 && std::isnan(d[0]);
}

void compute_and_fork(std::uint64_t seed)
{
    constexpr std::size_t sizes[] = {0, 20000, 300000, unlimited};
    Random random(seed);
    for (std::size_t round = 0; round < amount; ++round) {
        // Smaller requests may be the OpenMP runtime's, which cannot bear a refusal that starts during a
        // call.
        least_refused = sizes[1 + round % 3];
        require(computes_correctly(random.between(round == 0 ? 400 : 1, 500)),
                "a thread's results are right");
        const std::size_t refused_in_child = sizes[random.between(0, 3)];
        const auto in_child = [&] {
            least_refused = refused_in_child;
            return rejects_nan() && computes_correctly(random.between(200, 500));
        };
        require(holds_in_child(in_child), "a child's results are right");
    }
}

void storm()
{
    std::atomic<bool> may_start = false;
    std::vector<std::jthread> callers;
    callers.reserve(8);
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        callers.emplace_back([&may_start, seed] {
            may_start.wait(false);
            compute_and_fork(seed);
        });
    }
    most_threads = 5;
    may_start = true;
    may_start.notify_all();
    for (int look = 0; look < 5000 && loads_begun == 0; ++look) {
        usleep(1000);
    }
    require(holds_in_child([] { return loads_begun == loads_ended; }), "a fork waits for the loader");
    callers.clear();
    require(refusals > 0, "something was refused");
}

void run(const std::string& resource)
{
    // LAPACKE's row-major routines need memory of their own, and report it when there is none.
    Conditions conditions{.fortran_only = true};
    if (resource == "allocations") {
        conditions.before_call = [] { least_refused = amount; };
        conditions.after_call = [] { least_refused = unlimited; };
    } else if (resource == "addresses") {
        conditions.before_call = [] { limit_addresses(addresses_in_use() + amount); };
        conditions.after_call = [] { limit_addresses(RLIM_INFINITY); };
    } else {
        most_threads = amount;
    }
    std::string faults = check_everything(23, conditions) + check_everything(140, conditions, "sz");
    for (const Group group : {Group::Level3, Group::Lapack}) {
        for (const Subject& subject : subjects(group)) {
            if (subject.precision.letter == 'd') {
                faults +=
                    check(subject, {group == Group::Lapack ? Shape{800, 790, 40} : Shape{400, 150, 300}},
                          conditions)
                        .faults;
            }
        }
    }
    std::printf("%s", faults.c_str());
    require(resource == "addresses" || refusals > 0, "something was refused");
}

} // namespace

extern "C" void* calloc(std::size_t count, std::size_t size) noexcept // NOLINT(readability-inconsistent-*)
{
    return refuses(count * size) ? nullptr : __libc_calloc(count, size);
}

extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept
{
    return refuses(size) ? nullptr : __libc_memalign(alignment, size);
}

/// Slow, so that a fork can come in the middle.
extern "C" void* dlopen(const char* file, int mode) noexcept
{
    ++loads_begun;
    usleep(10000);
    void* library = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, mode);
    ++loads_ended;
    return library;
}

// NOLINTNEXTLINE(readability-inconsistent-*)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                              void* argument) noexcept
{
    using Create = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
    auto* create = reinterpret_cast<Create*>(dlsym(RTLD_NEXT, "pthread_create"));
    if (most_threads == unlimited) {
        return create(thread, attributes, body, argument);
    }
    if (live_threads >= most_threads) {
        ++refusals;
        return EAGAIN;
    }
    ++live_threads;
    return create(thread, attributes, run_counted, new (std::nothrow) Start{body, argument});
}

} // namespace morse::test

int main(int /*argc*/, char** argv)
{
    alarm(morse::test::patience);
    morse::test::amount = static_cast<std::size_t>(morse::test::to_int(argv[2]));
    if (std::string(argv[1]) == "storm") {
        morse::test::storm();
    } else {
        morse::test::run(argv[1]);
    }
}
