// The choices that depend on time, on a clock of our own.
#include <gtest/gtest.h>

#include "runtime/series.hpp"
#include "runtime/timed_choice.hpp"

namespace morse::runtime {
namespace {

constexpr double microsecond = 1e3;
constexpr double second = 1e9;

Series after(int calls, double gap, double work)
{
    Series series;
    for (int call = 0; call < calls; ++call) {
        series.note_call(gap, work);
    }
    return series;
}

TEST(Series, TakesManyShortCallsCloseTogether)
{
    EXPECT_TRUE(after(100, 0.1 * microsecond, 5 * microsecond).includes_call());
    EXPECT_FALSE(after(3, 0.1 * microsecond, 5 * microsecond).includes_call());
    EXPECT_FALSE(after(1000, 5 * microsecond, 5 * microsecond).includes_call());
    EXPECT_FALSE(after(1000, 0, 500 * microsecond).includes_call());
}

TEST(Series, LeavesRoomForTheHostsRegions)
{
    Series series;
    for (int call = 0; call < 1000; ++call) {
        series.note_call(call % 5 == 0 ? 100 * microsecond : 0, 10 * microsecond);
        ASSERT_FALSE(series.includes_call());
    }
}

TEST(Series, OutlastsAnInterruptButNotAPause)
{
    Series series = after(1000, 0, 5 * microsecond);
    series.note_call(100 * microsecond, 5 * microsecond);
    EXPECT_TRUE(series.includes_call());
    series.note_call(1000 * microsecond, 5 * microsecond);
    EXPECT_FALSE(series.includes_call());
}

TEST(Series, StaysWithOpenMPWhileThatHasOtherWork)
{
    const Series series = after(100, 0, 5 * microsecond);
    EXPECT_FALSE(series.suits_standby(10.01 * second, 10 * second));
    EXPECT_TRUE(series.suits_standby(11 * second, 10 * second));
}

TEST(Series, GivesUpForAWhileOnThreadsThatKeepComingLate)
{
    Series series = after(100, 0, 5 * microsecond);
    for (int call = 0; call < 100000; ++call) {
        series.note_help(10 * second, call % 50 != 0, 0);
    }
    EXPECT_TRUE(series.suits_standby(10.5 * second, 0));
    for (int call = 0; call < 12000; ++call) {
        series.note_help(10 * second, call % 2 != 0, 0);
    }
    EXPECT_FALSE(series.suits_standby(10.5 * second, 0));
    EXPECT_TRUE(series.suits_standby(11.5 * second, 0));
}

TEST(Series, GivesUpForLongerEachTimeThatThreadsHoldCallsUp)
{
    Series series = after(100, 0, 5 * microsecond);
    series.note_help(10 * second, true, second);
    EXPECT_TRUE(series.suits_standby(10.1 * second, 0)) << "the whole process may have been stopped";
    for (const double pause : {1, 2, 4}) {
        const double time = 100 * pause * second;
        while (series.suits_standby(time, 0)) {
            series.note_help(time, true, 3000 * microsecond);
        }
        EXPECT_FALSE(series.suits_standby(time + 0.9 * pause * second, 0));
        EXPECT_TRUE(series.suits_standby(time + 1.1 * pause * second, 0));
    }
}

/// The time of many unlike steps over the least possible, if sharing multiplies a step's time by `factor`.
double loss_of(TimedChoice& choice, double factor)
{
    double time = 0;
    double least = 0;
    for (int step = 0; step < 100000; ++step) {
        const double work = 1 + step % 7;
        time += choice.shares_step(work, [&] { return time; }) ? factor * work : work;
        least += std::min(factor, 1.0) * work;
    }
    return time / least;
}

TEST(TimedChoice, FollowsTheFasterWayAtLittleCost)
{
    for (const int group : {1, 4}) {
        TimedChoice choice(true, group);
        for (const double factor : {2.0, 0.5, 1.2, 0.9}) {
            EXPECT_LT(loss_of(choice, factor), 1.05) << factor;
            EXPECT_EQ(choice.sharing_pays(), factor < 1);
        }
    }
}

} // namespace
} // namespace morse::runtime
