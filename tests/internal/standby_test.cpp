// The threads that serve a series of short loops.
#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <thread>

#include "hosts/common.hpp"
#include "runtime/cores.hpp"
#include "runtime/standby.hpp"
#include "runtime/team.hpp"

namespace morse::runtime {
namespace {

template <class Body>
bool run(Index count, int threads, const Body& body)
{
    return run_on_standby(
        {count, [](const void* context, Index i) { (*static_cast<const Body*>(context))(i); }, &body},
        threads);
}

bool takes_each_turn_once(int rounds)
{
    bool correct = true;
    for (int round = 0; round < rounds; ++round) {
        const int threads = 2 + round % 3;
        const int count = threads + round % 5;
        std::array<int, 9> turns{};
        run(count, threads,
            [&](Index i) { turns.at(static_cast<std::size_t>(i)) += is_limited_to_one_thread() ? 1 : 2; });
        correct =
            correct && std::ranges::count(turns, 1) == count && std::ranges::count(turns, 0) == 9 - count;
        if (round % 100 == 0) {
            dismiss_standby();
        }
    }
    return correct;
}

/// Has `work` done by another thread. The caller's own turn waits, so that the other has time to come.
template <class Work>
bool gets_help(const Work& work)
{
    const std::thread::id caller = std::this_thread::get_id();
    for (int attempt = 0; attempt < 5000; ++attempt) {
        const bool came = run(2, 2, [&](Index i) {
            if (i == 0) {
                usleep(1000);
            } else if (std::this_thread::get_id() != caller) {
                work();
            }
        });
        if (came) {
            return true;
        }
    }
    return false;
}

TEST(Standby, TakesEachTurnOnce)
{
    EXPECT_TRUE(takes_each_turn_once(20000));
}

TEST(Standby, TakesTheCallersRounding)
{
    if (test::allowed_processors() < 2) {
        GTEST_SKIP() << "no thread helps on the caller's core";
    }
    for (const int mode : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
        int seen = -1;
        std::fesetround(mode);
        EXPECT_TRUE(gets_help([&] { seen = std::fegetround(); }));
        EXPECT_EQ(seen, mode);
    }
}

TEST(Standby, WorksAfterAForkAndLeavesWhenIdle)
{
    ASSERT_TRUE(takes_each_turn_once(10));
    EXPECT_TRUE(test::holds_in_child([] {
        const bool worked = takes_each_turn_once(1000) && test::thread_count() > 1;
        while (test::thread_count() > 1) {
            usleep(50000);
        }
        return worked && takes_each_turn_once(1000) && test::thread_count() > 1;
    }));
}

TEST(Standby, LeavesTheWorkToTheCallerWhenThreadsAreRefused)
{
    EXPECT_TRUE(test::holds_in_child([] {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, std::size_t{1} << 60U);
        return pthread_setattr_default_np(&attributes) == 0 && takes_each_turn_once(100) &&
               test::thread_count() == 1;
    }));
}

TEST(Affinity, IsKeptByAThreadThatLeavesItsCore)
{
    const int allowed = test::allowed_processors();
    Affinity().leave(sched_getcpu());
    EXPECT_EQ(test::allowed_processors(), allowed);
}

} // namespace
} // namespace morse::runtime
