// Every BLAS routine against the oracle, on integers, where the results must be equal.
#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Level1 = Sweep;
using Level2 = Sweep;
using Level3 = Sweep;

TEST_P(Level1, EveryShortLength)
{
    std::vector<Shape> shapes = drawn(variant_count, {0, 0, 0}, {5, 0, 0});
    for (int n = 0; n < 2 * 140; ++n) {
        shapes.push_back({n / 2, 0, 0});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level1, BlockEdges)
{
    std::vector<Shape> shapes;
    for (const int n : around({192, 256, 512, 1024, 2048, 4096, 8192, 16384})) {
        shapes.push_back({n, 0, 0});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level1, Threaded)
{
    EXPECT_EQ(faults(drawn(4, {50000, 0, 0}, {200000, 0, 0}), with_threads), "");
}

TEST_P(Level1, NaNAndInfSpread)
{
    for (const Data data : {Data::WithNaN, Data::WithInf}) {
        EXPECT_EQ(faults(drawn(30, {1, 0, 0}, {100, 0, 0}), {.data = data}), "");
        EXPECT_EQ(faults(drawn(2, {40000, 0, 0}, {60000, 0, 0}), {.data = data}), "");
    }
}

TEST_P(Level2, EveryOptionWhenTiny)
{
    EXPECT_EQ(faults(drawn(variant_count, {0, 0, 0}, {9, 9, 4})), "");
}

TEST_P(Level2, EverySmallSize)
{
    std::vector<Shape> shapes;
    for (int size = 1; size <= 70; ++size) {
        shapes.push_back({size, between(1, 70), between(0, size + 1)});
        shapes.push_back({between(1, 70), size, between(0, 20)});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level2, BlockEdges)
{
    std::vector<Shape> shapes;
    for (const int size : around({96, 128, 256})) {
        shapes.push_back({size, between(1, 70), between(0, size)});
    }
    for (const int size : around({128, 512, 1024, 2048, 4096})) {
        shapes.push_back({between(1, 20), size, between(0, 40)});
        if (GetParam().routine.pattern[1] == 'g') {
            shapes.push_back({size, between(1, 20), between(0, 40)});
        }
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level2, Threaded)
{
    EXPECT_EQ(faults(drawn(2, {513, 400, 60}, {640, 640, 200}), with_threads), "");
}

TEST_P(Level2, NaNAndInfSpread)
{
    for (const Data data : {Data::WithNaN, Data::WithInf}) {
        EXPECT_EQ(faults(drawn(36, {1, 1, 0}, {40, 40, 20}), {.data = data}), "");
        EXPECT_EQ(faults(drawn(1, {200, 200, 20}, {280, 280, 80}), {.data = data}), "");
    }
}

TEST_P(Level3, EveryOptionWhenTiny)
{
    EXPECT_EQ(faults(drawn(variant_count, {0, 0, 0}, {2, 2, 2})), "");
    EXPECT_EQ(faults(drawn(2 * variant_count, {1, 1, 1}, {9, 9, 9})), "");
}

TEST_P(Level3, RegisterTileEdges)
{
    std::vector<Shape> shapes;
    for (int size = 1; size <= 66; ++size) {
        shapes.push_back({size, between(1, 18), between(1, 18)});
        shapes.push_back({size, between(1, 66), between(1, 66)});
        shapes.push_back({between(1, 50), size, between(1, size)});
        shapes.push_back({between(1, 50), between(1, size), size});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level3, BlockEdges)
{
    std::vector<Shape> shapes;
    for (const int size : around({96, 128, 144, 192, 240, 256, 384, 512})) {
        shapes.push_back({size, between(1, 26), between(1, 26)});
        shapes.push_back({between(1, 60), size, between(1, 40)});
        shapes.push_back({between(1, 60), between(1, 40), size});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Level3, Skinny)
{
    EXPECT_EQ(faults(drawn(6, {1, 1, 5000}, {14, 14, 12000}), with_threads), "");
    EXPECT_EQ(faults(drawn(6, {1, 4000, 1}, {14, 9000, 14}), with_threads), "");
    EXPECT_EQ(faults(drawn(2, {520, 1, 1}, {700, 12, 12}), with_threads), "");
    EXPECT_EQ(faults({{301, 2, 2}, {302, 2, 2}, {303, 2, 2}}, with_threads), "");
    if (GetParam().routine.pattern == "?gemm") {
        EXPECT_EQ(faults(drawn(9, {4000, 1, 1}, {9000, 14, 14}), with_threads), "");
        EXPECT_EQ(faults(drawn(9, {300, 1, 300}, {600, 12, 600}), with_threads), "");
        EXPECT_EQ(faults(drawn(9, {1, 300, 300}, {12, 600, 600}), with_threads), "");
        EXPECT_EQ(faults(drawn(6, {300, 300, 1}, {600, 600, 12}), with_threads), "");
    }
}

TEST_P(Level3, Threaded)
{
    // Without the C interfaces, which only rename options, 24 variants cover every option.
    EXPECT_EQ(
        faults(drawn(24, {90, 90, 90}, {170, 170, 170}), {.fortran_only = true, .before_call = wake_workers}),
        "");
    EXPECT_EQ(faults(drawn(2, {270, 200, 390}, {400, 260, 530})), "");
}

TEST_P(Level3, NaNAndInfSpread)
{
    for (const Data data : {Data::WithNaN, Data::WithInf}) {
        EXPECT_EQ(faults(drawn(36, {1, 1, 1}, {8, 8, 8}), {.data = data}), "");
        EXPECT_EQ(faults(drawn(variant_count, {9, 1, 1}, {50, 40, 40}), {.data = data}), "");
        EXPECT_EQ(faults(drawn(3, {130, 100, 100}, {220, 150, 150}), {.data = data}), "");
    }
}

INSTANTIATE_TEST_SUITE_P(, Level1, testing::ValuesIn(subjects(Group::Level1)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Level2, testing::ValuesIn(subjects(Group::Level2)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Level3, testing::ValuesIn(subjects(Group::Level3)),
                         testing::PrintToStringParamName());

} // namespace
} // namespace morse::test
