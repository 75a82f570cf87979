// The library beside this program's own threads and forks. CTest asks for several threads on any machine.
#include <atomic>
#include <cfenv>
#include <chrono>
#include <fstream>
#include <malloc.h>
#include <pthread.h>
#include <thread>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "hosts/common.hpp"
#include "support/sweep.hpp"

namespace morse::test {
namespace {

/// Polls for many seconds. It counts looks and not time, so a stalled machine does not fail it.
template <class Condition>
bool eventually(const Condition& condition)
{
    for (int look = 0; look < 2000; ++look) {
        if (condition()) {
            return true;
        }
        usleep(10000);
    }
    return false;
}

template <class Work>
void on_threads(int count, const Work& work)
{
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) {
        threads.emplace_back(work, i);
    }
}

TEST(Fork, ParentChildAndGrandchildWorkWithThreads)
{
    ASSERT_TRUE(computes_on_threads());
    EXPECT_TRUE(holds_in_child([] { return computes_on_threads() && holds_in_child(computes_on_threads); }));
    EXPECT_TRUE(computes_on_threads());
}

/// Otherwise a child that ends by leaving its last thread would never exit.
TEST(Fork, TheChildsThreadsLeaveWhenIdleAndComeBack)
{
    ASSERT_TRUE(computes_on_threads());
    EXPECT_TRUE(holds_in_child([] {
        const bool computed = computes_on_threads();
        while (thread_count() > 1) {
            usleep(50000);
        }
        return computed && computes_on_threads();
    }));
}

TEST(Fork, WhileAnotherThreadIsInACall)
{
    std::atomic<bool> done = false;
    const std::jthread busy([&] {
        while (!done) {
            EXPECT_TRUE(computes_correctly(900));
        }
    });
    for (int round = 0; round < 8; ++round) {
        usleep(7000);
        EXPECT_TRUE(holds_in_child(computes_on_threads));
    }
    done = true;
}

TEST(Callers, HundredsAtOnceBringFewWorkers)
{
    constexpr int callers = 300;
    ASSERT_TRUE(computes_on_threads());
    const int one_team = thread_count();
    pthread_barrier_t all;
    pthread_barrier_init(&all, nullptr, callers);
    on_threads(callers, [&](int i) {
        pthread_barrier_wait(&all);
        EXPECT_TRUE(computes_correctly(i % 3 == 0 ? 320 : 1 + i / 2));
        pthread_barrier_wait(&all);
        if (i == 0) {
            EXPECT_LE(thread_count(), callers + 6 * one_team);
        }
        pthread_barrier_wait(&all);
    });
    pthread_barrier_destroy(&all);
}

TEST(Callers, EveryRoutineIsReentrant)
{
    on_threads(
        4, [](int i) { EXPECT_EQ(check_everything(100 + 9 * i, with_threads, i % 2 == 0 ? "d" : "c"), ""); });
}

/// Short calls with nothing between them, as in LINPACK, for long enough to reach the standby threads.
bool computes_a_series(std::chrono::milliseconds duration)
{
    const int n = 30001;
    const int step = 1;
    const double one = 1;
    const std::vector<double> x(n, 1);
    std::vector<double> y(n);
    void* const axpy = exported("daxpy_");
    void* const dot = exported("ddot_");
    const auto end = std::chrono::steady_clock::now() + duration;
    bool correct = true;
    for (double sum = n; std::chrono::steady_clock::now() < end; sum += n) {
        invoke<void>(axpy, &n, &one, x.data(), &step, y.data(), &step);
        correct = correct && invoke<double>(dot, &n, x.data(), &step, y.data(), &step) == sum;
    }
    return correct;
}

TEST(Callers, ASeriesOfShortCallsMixesWithLongOnesThreadsAndForks)
{
    using namespace std::chrono_literals;
    EXPECT_TRUE(computes_a_series(200ms) && computes_on_threads());
    on_threads(3, [](int i) {
        EXPECT_TRUE(computes_a_series(200ms + i * 200ms));
        EXPECT_TRUE(holds_in_child([] { return computes_a_series(20ms) && computes_on_threads(); }));
    });
}

/// Threads that are running or ready to run, the calling one included.
int awake_threads()
{
    int awake = 0;
    for (const std::string& folder : thread_folders()) {
        std::string status;
        std::getline(std::ifstream(folder + "/stat"), status);
        awake += status.find(") R ") != std::string::npos ? 1 : 0;
    }
    return awake;
}

TEST(Workers, SleepWhenIdle)
{
    ASSERT_TRUE(computes_on_threads());
    int quiet_looks = 0;
    EXPECT_TRUE(eventually([&] {
        quiet_looks = awake_threads() == 1 ? quiet_looks + 1 : 0;
        return quiet_looks == 5;
    }));
}

/// Requires every element of c + a b, for large matrices filled with these values, to equal `expected`.
void expect_product(const Conditions& conditions, double a, double b, double c, double expected)
{
    constexpr int n = 500;
    Trial trial({'d'}, 0, 0, conditions);
    Dense diagonal(n, n);
    diagonal.for_each([&](int i, int j) { diagonal(i, j) = i == j ? b : 0; });
    const Operand A = trial.place(Dense(n, n, {}, a), Role::Input);
    const Operand B = trial.place(diagonal, Role::Input);
    const Operand C = trial.place(Dense(n, n, {}, c), Role::Update);
    trial.call_with_layout("?gemm", no_transpose, no_transpose, n, n, n, Scalar(1), A, A.stride(), B,
                           B.stride(), Scalar(1), C, C.stride());
    trial.compare(trial.result(C), Dense(n, n, {}, expected));
    EXPECT_EQ(trial.faults(), "");
}

void restore_modes()
{
    std::fesetenv(FE_DFL_ENV);
}

TEST(Workers, TakeTheCallersRounding)
{
    ASSERT_TRUE(computes_on_threads());
    expect_product({.before_call = [] { std::fesetround(FE_UPWARD); }, .after_call = restore_modes}, 0x1p-40,
                   0x1p-40, 1, 1 + 0x1p-52);
    expect_product({}, 0x1p-40, 0x1p-40, 1, 1);
}

#if defined(__x86_64__)
TEST(Workers, TakeTheCallersFlushMode)
{
    ASSERT_TRUE(computes_on_threads());
    expect_product(
        {.before_call = [] { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }, .after_call = restore_modes},
        0x1p-1000, 0x1p-40, 0, 0);
    expect_product({}, 0x1p-1000, 0x1p-40, 0, 0x1p-1040);
}
#endif

TEST(Stack, Of128KiBIsEnough)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ASSERT_EQ(pthread_attr_setstacksize(&attributes, std::size_t{128} << 10U), 0);
    // A wide guard, which no large frame can step over.
    pthread_attr_setguardsize(&attributes, std::size_t{4} << 20U);
    const auto work = [](void*) -> void* {
        EXPECT_EQ(check_everything(6) + check_everything(31) + check_everything(100), "");
        for (const Subject& subject : subjects(Group::Lapack)) {
            EXPECT_EQ(check(subject, {{250, 250, 9}, {620, 620, 9}}).faults, "");
        }
        return nullptr;
    };
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, work, nullptr), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

std::size_t heap_in_use()
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(Scratch, GoesWithItsThread)
{
    const auto in_new_threads = [](int count) {
        for (int i = 0; i < count; ++i) {
            on_threads(1, [](int) { EXPECT_TRUE(computes_correctly()); });
        }
    };
    // Threads that stay, such as shared workers, get their scratch here.
    in_new_threads(8);
    const std::size_t before = heap_in_use();
    in_new_threads(24);
    EXPECT_TRUE(eventually([&] { return heap_in_use() < before + (std::size_t{8} << 20U); }))
        << heap_in_use() - before << " more bytes are in use";
}

TEST(Scratch, KeptBetweenCallsIsBounded)
{
    const std::size_t before = heap_in_use();
    {
        // Operands of 230 MB that cost nothing, being untouched pages.
        const int m = 120;
        const int k = 240000;
        const double one = 1;
        const GuardedPages zeros(std::size_t{m} * k * sizeof(double));
        std::vector<double> C(std::size_t{m} * m);
        invoke<void>(exported("dgemm_"), "N", "T", &m, &m, &k, &one, zeros.bytes().data(), &m,
                     zeros.bytes().data(), &m, &one, C.data(), &m);
    }
    for (int n = 300; n < 2400; n += 300) {
        ASSERT_TRUE(computes_correctly(n));
    }
    EXPECT_LT(heap_in_use(), before + (std::size_t{96} << 20U));
}

} // namespace
} // namespace morse::test
