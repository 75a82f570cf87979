// The BLAS extensions and LAPACK's auxiliaries, against the oracle.
#include <dlfcn.h>

#include "support/sweep.hpp"

namespace morse::test {
namespace {

using Extension = Sweep;
using LargeExtension = Sweep;

/// Limits the threads of calls from this thread, as a host's omp_set_num_threads does.
class OneThread {
public:
    OneThread() { set_threads(1); }
    ~OneThread() { set_threads(earlier_); }
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;

private:
    void set_threads(int count) const { invoke<void>(dlsym(openmp_, "omp_set_num_threads"), count); }

    void* openmp_ = dlopen("libgomp.so.1", RTLD_LAZY);
    int earlier_ = invoke<int>(dlsym(openmp_, "omp_get_max_threads"));
};

TEST_P(Extension, EveryOptionWhenTiny)
{
    EXPECT_EQ(faults(drawn(2 * variant_count, {0, 0, 0}, {6, 6, 4})), "");
}

TEST_P(Extension, RaggedEdges)
{
    std::vector<Shape> shapes;
    for (int size = 1; size <= 70; ++size) {
        shapes.push_back(size % 2 == 0 ? Shape{size, between(1, 40), between(1, 20)}
                                       : Shape{between(1, 40), size, size / 2});
    }
    for (const int size : around({96, 128, 256})) {
        shapes.push_back({size, between(1, 20), between(1, 40)});
        shapes.push_back({between(1, 20), size, between(1, 40)});
    }
    EXPECT_EQ(faults(shapes), "");
}

TEST_P(Extension, NaNAndInfSpread)
{
    for (const Data data : {Data::WithNaN, Data::WithInf}) {
        EXPECT_EQ(faults(drawn(30, {1, 1, 1}, {24, 24, 6}), {.data = data}), "");
    }
}

TEST_P(Extension, SameBitsAtAnyAlignment)
{
    const std::vector<Shape> shapes = drawn(8, {1, 1, 1}, {160, 40, 12});
    const Outcome first = check(GetParam(), shapes, {.data = Data::Fractions});
    EXPECT_EQ(first.faults, "");
    EXPECT_EQ(check(GetParam(), shapes, {.data = Data::Fractions, .placement_seed = 1}).digest, first.digest);
}

TEST_P(LargeExtension, Threaded)
{
    EXPECT_EQ(faults(drawn(4, {300, 300, 3}, {500, 500, 12}), with_threads), "");
}

TEST_P(LargeExtension, SameBitsOnOneThread)
{
    const std::vector<Shape> shapes = drawn(2, {300, 300, 3}, {500, 500, 40});
    const std::uint64_t threaded =
        check(GetParam(), shapes, {.data = Data::Fractions, .before_call = wake_workers}).digest;
    const OneThread limit;
    EXPECT_EQ(check(GetParam(), shapes, {.data = Data::Fractions}).digest, threaded);
}

INSTANTIATE_TEST_SUITE_P(, Extension, testing::ValuesIn(subjects(Group::Extension)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, LargeExtension, testing::ValuesIn(subjects(Group::Extension)),
                         testing::PrintToStringParamName());

} // namespace
} // namespace morse::test
