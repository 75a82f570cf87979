// A shared library that computes before main starts and after it ends.
#include "hosts/common.hpp"

namespace {

void report(const char* moment)
{
    std::printf("%s %s\n", moment, morse::test::computes_correctly() ? "right" : "wrong");
}

[[gnu::constructor]] void early()
{
    alarm(morse::test::patience);
    report("constructor");
    morse::test::require(std::atexit([] { report("atexit"); }) == 0, "atexit succeeds");
}

[[gnu::destructor]] void late()
{
    report("destructor");
}

} // namespace
