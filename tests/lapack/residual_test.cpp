// The factorizations and solves, by their residuals. potrs is checked with potrf, and getrs with gesv.
#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Residuals = Sweep;
using LargeResiduals = Sweep;

TEST_P(Residuals, EveryOptionWhenTiny)
{
    EXPECT_EQ(faults(drawn(variant_count, {0, 0, 0}, {9, 9, 3})), "");
}

TEST_P(Residuals, EverySmallOrder)
{
    std::vector<Shape> shapes;
    for (int n = 0; n <= 70; ++n) {
        shapes.push_back({n, n, 1});
        shapes.push_back({n, between(1, 70), between(0, 20)});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Residuals, BlockEdges)
{
    std::vector<Shape> shapes;
    for (const int n : around({96, 128, 192, 256})) {
        shapes.push_back({n, n, between(1, 9)});
    }
    EXPECT_EQ(faults(shapes, with_threads), "");
}

TEST_P(Residuals, Oblong)
{
    EXPECT_EQ(faults(drawn(4, {150, 1, 1}, {300, 60, 40}), with_threads), "");
    EXPECT_EQ(faults(drawn(4, {1, 150, 100}, {60, 300, 300}), with_threads), "");
}

TEST_P(LargeResiduals, Hundreds)
{
    EXPECT_EQ(faults(drawn(3, {290, 290, 1}, {700, 700, 30})), "");
    EXPECT_EQ(faults({{480, 480, 1}, {513, 513, 130}}), "");
}

TEST_P(LargeResiduals, Thousands)
{
    const std::string& pattern = GetParam().routine.pattern;
    const bool is_main = GetParam().name() == "dpotrf" || GetParam().name() == "dgetrf";
    const int n = is_main ? 3001 : between(1025, 1400);
    EXPECT_EQ(faults({{n, n, 2}}, {.fortran_only = true}), "");
    if (pattern == "?getrf" || pattern == "?laswp") {
        EXPECT_EQ(faults({{9001, 70, 0}, {70, 5003, 0}, {1500, 610, 0}, {610, 1500, 0}}), "");
    }
}

INSTANTIATE_TEST_SUITE_P(, Residuals, testing::ValuesIn(subjects(Group::Lapack)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, LargeResiduals, testing::ValuesIn(subjects(Group::Lapack)),
                         testing::PrintToStringParamName());

} // namespace
} // namespace morse::test
