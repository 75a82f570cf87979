// A program with OpenMP regions of its own, built for GCC's runtime and for LLVM's. The library is preloaded.
#include <ctime>

#include "hosts/common.hpp"

// Each compiler has its own omp.h, which other tools cannot read.
extern "C" void omp_set_num_threads(int count);

namespace morse::test {
namespace {

constexpr int team_size = 3;

bool team_is_whole()
{
    int members = 0;
#pragma omp parallel num_threads(team_size) reduction(+ : members)
    ++members;
    return members == team_size;
}

void call_inside_region()
{
    int right = 0;
#pragma omp parallel num_threads(team_size) reduction(+ : right)
    right += computes_correctly() ? 1 : 0;
    require(right == team_size, "the results are right");
    require(thread_count() == team_size, "there are no threads but the host's");
}

void call_between_regions()
{
    for (int round = 0; round < 3; ++round) {
        require(team_is_whole(), "the host's region works");
        require(computes_correctly(), "the results are right");
    }
}

void fork_after_region()
{
    require(team_is_whole(), "the host's region works");
    require(holds_in_child(computes_on_threads), "the child works, with threads");
    require(computes_on_threads() && team_is_whole(), "the parent works");
}

/// Spinning is judged by processor time, which a busy machine does not add to.
void rest_after_call()
{
    require(computes_on_threads() && computes_correctly(), "the results are right");
    const std::clock_t before = std::clock();
    usleep(300000);
    require(std::clock() - before < CLOCKS_PER_SEC / 20, "idle threads soon sleep");
    if (auto* const blocktime = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "kmp_get_blocktime"))) {
        require(blocktime() == 200, "the host keeps its own time of spinning");
    }
}

void run(const std::string& command, const char* argument)
{
    if (command == "inside") {
        call_inside_region();
    } else if (command == "between") {
        call_between_regions();
    } else if (command == "fork") {
        fork_after_region();
    } else if (command == "rest") {
        rest_after_call();
    } else {
        require(command == "count", "the command is known");
        omp_set_num_threads(to_int(argument));
        require(computes_correctly(), "the results are right");
        std::printf("%d\n", thread_count());
    }
}

} // namespace
} // namespace morse::test

int main(int /*argc*/, char** argv)
{
    alarm(morse::test::patience);
    morse::test::run(argv[1], argv[2]);
}
