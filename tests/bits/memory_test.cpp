// The working memory of bit matrices. The linker sends the library's scratch and loops through this file.
#include <array>
#include <atomic>
#include <functional>
#include <utility>

#include <gtest/gtest.h>

#include "bits/oracle.hpp"
#include "core/scalar.hpp"
#include "morse_bits.h"

void* real_borrow(std::size_t bytes) asm("__real__ZN5morse6detail14borrow_scratchEm");
void real_return(void* memory) asm("__real__ZN5morse6detail14return_scratchEPv");
void* counted_borrow(std::size_t bytes) asm("__wrap__ZN5morse6detail14borrow_scratchEm");
void counted_return(void* memory) asm("__wrap__ZN5morse6detail14return_scratchEPv");
using Body = void(const void*, morse::Index);
void real_loop(morse::Index count, int threads, Body* body,
               const void* context) asm("__real__ZN5morse7runtime6detail12parallel_forEliPFvPKvlES3_");
void counted_loop(morse::Index count, int threads, Body* body,
                  const void* context) asm("__wrap__ZN5morse7runtime6detail12parallel_forEliPFvPKvlES3_");

namespace {

// Threads' peaks within one loop are added up, as if there were cores enough to run them all at once.
std::atomic<int> phase{0};
std::atomic<std::size_t> peaks{0};
std::size_t most = 0;

void end_phase()
{
    most = std::max(most, peaks.exchange(0));
    ++phase;
}

struct Use {
    std::array<std::size_t, 64> totals{};
    std::size_t depth = 0;
    std::size_t peak = 0;
    int phase = 0;
};
thread_local Use use;

} // namespace

void* counted_borrow(std::size_t bytes)
{
    if (std::exchange(use.phase, phase) != phase) {
        use.peak = 0;
    }
    const std::size_t total = use.totals.at(use.depth) + bytes;
    use.totals.at(++use.depth) = total;
    if (total > use.peak) {
        peaks += total - std::exchange(use.peak, total);
    }
    return real_borrow(bytes);
}

void counted_return(void* memory)
{
    --use.depth;
    real_return(memory);
}

void counted_loop(morse::Index count, int threads, Body* body, const void* context)
{
    end_phase();
    real_loop(count, threads, body, context);
    end_phase();
}

namespace morse::test {
namespace {

std::size_t bytes_taken_by(const std::function<int()>& call)
{
    end_phase();
    most = 0;
    EXPECT_EQ(call(), 0);
    end_phase();
    EXPECT_GT(most, 0U);
    return most;
}

TEST(LargeBits, MemoryIsNoMoreThanTheOperands)
{
    Random random(12);
    for (const int n : {1024, 2048, 4096, 8192}) {
        SCOPED_TRACE(n);
        const Bits A(random, n, n);
        const Bits C = A.copy();
        const auto bytes = static_cast<std::size_t>(n * n / 8);
        for (const int algebra : {MORSE_BITS_BOOLEAN, MORSE_BITS_GF2}) {
            EXPECT_LE(bytes_taken_by([&] {
                          return morse_bits_multiply(algebra, n, n, n, A.data, A.ld, A.data, A.ld, C.data,
                                                     C.ld);
                      }),
                      3 * bytes);
        }
        EXPECT_LE(bytes_taken_by([&] { return morse_bits_closure(n, A.data, A.ld); }), bytes);
    }
}

} // namespace
} // namespace morse::test
