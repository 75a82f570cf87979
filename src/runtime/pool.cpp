#include "runtime/pool.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "runtime/on_call.hpp"
#include "runtime/openmp.hpp"

namespace morse::runtime {
namespace {

/// Beyond these, callers share the deputy's pool, so that hundreds of callers do not leave hundreds of pools.
constexpr int most_pools = 4;

struct Region {
    int threads;
    int limit;
    void (*body)(void*);
    void* data;
    bool ran;
};

/// A thread of ours that starts regions for callers that cannot.
struct Deputy {
    OnCall thread;
    sem_t finish;
    Region* region;
};

Deputy deputy;
std::atomic<int> pool_count{0};
thread_local int pool_size = 1;
/// This thread came through a fork, so its pool, ours or the host's, may name threads that are gone.
thread_local bool has_forked = false;

void wait_on(sem_t& semaphore)
{
    while (sem_wait(&semaphore) != 0) {
    }
}

/// How many of `wanted` more threads the system grants. libgomp ends the process when it is refused one.
int grantable_threads(int wanted)
{
    const Scratch<pthread_t> threads(wanted);
    pthread_attr_t attributes;
    if (!threads || pthread_attr_init(&attributes) != 0) {
        return 0;
    }
    if (settings().omp_stack > 0) {
        pthread_attr_setstacksize(&attributes, static_cast<std::size_t>(settings().omp_stack));
    }
    sem_t release;
    sem_init(&release, 0, 0);
    const auto wait_for_release = [](void* semaphore) -> void* {
        wait_on(*static_cast<sem_t*>(semaphore));
        return nullptr;
    };
    int granted = 0;
    while (granted < wanted &&
           pthread_create(threads.data() + granted, &attributes, wait_for_release, &release) == 0) {
        ++granted;
    }
    for (int i = 0; i < granted; ++i) {
        sem_post(&release);
    }
    for (int i = 0; i < granted; ++i) {
        pthread_join(threads.data()[i], nullptr);
    }
    sem_destroy(&release);
    pthread_attr_destroy(&attributes);
    // At the very limit keep a margin: a joined thread counts against it a little longer.
    return granted == wanted ? granted : granted / 2;
}

/// A pool ends with the thread that leads it.
void count_new_pool()
{
    static pthread_key_t key;
    static bool has_key = false;
    has_key = has_key || pthread_key_create(&key, [](void* /*unused*/) { --pool_count; }) == 0;
    ++pool_count;
    if (has_key) {
        pthread_setspecific(key, &pool_count);
    }
}

/// By default, LLVM's and Intel's threads would go on spinning for 200 ms. The host's own regions still do.
void run_with_short_spin(const Region& region, int size)
{
    constexpr int default_blocktime = 200;
    const OpenMP& omp = *openmp();
    const bool shortens = omp.get_blocktime != nullptr && omp.get_blocktime() == default_blocktime;
    if (shortens) {
        omp.set_blocktime(5);
    }
    omp.parallel(region.body, region.data, static_cast<unsigned>(size), 0);
    if (shortens) {
        omp.set_blocktime(default_blocktime);
    }
}

void lead(Region& region)
{
    // A smaller team than last time would end the spare threads, only to create them again.
    int size = std::min(std::max(region.threads, pool_size), region.limit);
    if (size > pool_size) {
        size = pool_size + grantable_threads(size - pool_size);
    }
    // A team of the same size as the last reuses its memory.
    region.ran = size > 1 && (size == pool_size || has_memory_for_team(size));
    if (region.ran) {
        if (pool_size == 1) {
            count_new_pool();
        }
        pool_size = size;
        run_with_short_spin(region, size);
    }
}

void delegate(Region& region)
{
    const auto lead_and_report = [](void* /*unused*/) {
        lead(*deputy.region);
        sem_post(&deputy.finish);
    };
    deputy.region = &region;
    sem_init(&deputy.finish, 0, 0);
    if (deputy.thread.summon(lead_and_report, nullptr)) {
        wait_on(deputy.finish);
    }
}

} // namespace

bool has_memory_for_team(int threads)
{
    void* volatile trial = std::aligned_alloc(64, static_cast<std::size_t>(threads + 8) * 1024);
    const bool granted = trial != nullptr;
    std::free(trial);
    return granted;
}

bool needs_deputy()
{
    if (has_forked && openmp()->loaded_in == getpid()) {
        has_forked = false;
    }
    return has_forked || (pool_size == 1 && pool_count >= most_pools);
}

bool run_parallel_region(int threads, int limit, void (*body)(void*), void* data)
{
    Region region{threads, limit, body, data, false};
    if (needs_deputy()) {
        delegate(region);
    } else {
        lead(region);
    }
    return region.ran;
}

void forget_pools()
{
    deputy.thread.forget();
    pool_count = 0;
    has_forked = true;
}

} // namespace morse::runtime
