// What the library's compiler flags must rule out.
#include <gtest/gtest.h>

namespace morse {
namespace {

/// GCC 12's loop vectoriser takes the same number twice, if a pair is summed against its order in memory.
[[gnu::noinline]] double sum_of_squares(const double* pairs, long count)
{
    double sum = 0;
    for (long i = 0; i < count; ++i) {
        sum += pairs[2 * i + 1] * pairs[2 * i + 1];
        sum += pairs[2 * i] * pairs[2 * i];
    }
    return sum;
}

TEST(Compiler, SumsPairsInEitherOrder)
{
    const double pairs[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const volatile long count = 4;
    EXPECT_EQ(sum_of_squares(pairs, count), 204);
}

} // namespace
} // namespace morse
