// The sparse solvers on a small stack, from many threads, and with memory refused.
#include <gtest/gtest.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "support.hpp"

namespace morse::test {
namespace {

TEST(SparseGuest, CallersOnSmallStacksKeepTheirOwnMessages)
{
    const auto work = [](void* number) -> void* {
        const int own = *static_cast<int*>(number);
        const Precision precision = precisions.at(own);
        const Sparse A(precision, grid_matrix(precision, {.width = 31, .height = 23}));
        morse_sparse_options options = options_for();
        options.restart = -1 - own;
        EXPECT_EQ(A.eigen(1, options).status, MORSE_SPARSE_BAD_ARGUMENT);
        for (const int method : {MORSE_SPARSE_AUTO, MORSE_SPARSE_GMRES, MORSE_SPARSE_BLOCK_CG}) {
            EXPECT_EQ(A.solve(random_values(precision, 3 * A.entries.rows), options_for(method)).status, 0);
        }
        EXPECT_EQ(A.eigen(12).status, MORSE_SPARSE_SUCCESS);
        EXPECT_EQ(morse_sparse_message(), "restart is " + std::to_string(-1 - own) + ", outside 0 to 1000");
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef MORSE_SANITIZE
    pthread_attr_setstacksize(&attributes, 128 << 10);
#endif
    pthread_t threads[4];
    int numbers[] = {0, 1, 2, 3};
    for (int& number : numbers) {
        ASSERT_EQ(pthread_create(&threads[number], &attributes, work, &number), 0);
    }
    for (const pthread_t thread : threads) {
        pthread_join(thread, nullptr);
    }
    pthread_attr_destroy(&attributes);
}

#ifndef MORSE_SANITIZE
TEST(SparseGuest, KeptArraysGoWithTheirThread)
{
    const auto in_use_after = [](int width) {
        std::thread([=] {
            const Precision d{'d'};
            const Sparse A(d, grid_matrix(d, {.width = width, .height = 140}));
            EXPECT_EQ(A.solve(Values(A.entries.rows, 1)).status, MORSE_SPARSE_SUCCESS);
        }).join();
        return mallinfo2().uordblks + mallinfo2().hblkhd;
    };
    const std::size_t before = in_use_after(5);
    EXPECT_LT(in_use_after(251), before + (2 << 20));
}

/// With ever more room, each call is refused until it succeeds, and then its matrix is none the worse.
int count_refusals(int method, int precond)
{
    const Precision d{'d'};
    const Sparse A(d, grid_matrix(d, {.width = 151, .height = 140, .shift = 2}));
    const std::int64_t n = A.entries.rows;
    const Values b = random_values(d, 2 * A.entries.rows);
    Packed B(d, b);
    Packed X(d, b);
    const morse_sparse_options options = options_for(method, precond);
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    int refusals = 0;
    for (int status = MORSE_SPARSE_NO_MEMORY; status != MORSE_SPARSE_SUCCESS; ++refusals) {
        if (status != MORSE_SPARSE_NO_MEMORY || refusals == 200) {
            return 0;
        }
        const rlimit tight{pages * static_cast<rlim_t>(getpagesize()) + refusals * rlim_t{300000},
                           limit.rlim_max};
        setrlimit(RLIMIT_AS, &tight);
        status = call(d, "solve", A.handle, &options, std::int64_t{2}, B.data(), n, X.data(), n, nullptr);
        setrlimit(RLIMIT_AS, &limit);
    }
    const int rows = A.entries.rows;
    return A.entries.residual(column(b, rows, 1), column(X.unpacked(), rows, 1)) <= tolerance(d) ? refusals
                                                                                                 : 0;
}

TEST(SparseGuestDeathTest, RefusedMemoryIsAStatus)
{
    // A fresh process has no freed memory to fall back on.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    for (const auto& [method, precond] : {std::pair(MORSE_SPARSE_GMRES, MORSE_SPARSE_PRECOND_JACOBI),
                                          {MORSE_SPARSE_BLOCK_CG, MORSE_SPARSE_PRECOND_MULTIGRID},
                                          {MORSE_SPARSE_QMR, MORSE_SPARSE_PRECOND_ILU0}}) {
        EXPECT_EXIT(_exit(count_refusals(method, precond) > 1 ? 0 : 1), testing::ExitedWithCode(0), "")
            << method;
    }
}
#endif

} // namespace
} // namespace morse::test
