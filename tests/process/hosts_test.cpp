// The library inside other programs, each started afresh, because settings are read once.
#include <fstream>
#include <gtest/gtest.h>

#include "hosts/common.hpp"

namespace morse::test {
namespace {

const std::string library = MORSE_LIBRARY_FILE;

std::string built(const std::string& name)
{
    return MORSE_HOSTS_DIR "/" + name;
}

/// Runs a host with only these variables set. Returns all that it printed, and its status unless that is 0.
std::string run(const std::string& variables, const std::string& host, const std::string& arguments)
{
    const std::string command = "exec env -i LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH\" " + variables + " '" +
                                built(host) + "' " + arguments + " 2>&1";
    std::FILE* pipe = popen(command.c_str(), "r");
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) {
        output += static_cast<char>(c);
    }
    const int status = pclose(pipe);
    return status == 0 ? output : output + "wait status " + std::to_string(status);
}

std::string preloading(const std::string& first, const std::string& second = "",
                       const std::string& third = "")
{
    return "LD_PRELOAD='" + first + " " + second + " " + third + "' ";
}

std::string preloaded(const std::string& variables, const std::string& host, const std::string& arguments)
{
    return run(preloading(library) + variables, host, arguments);
}

std::string line(int number)
{
    return std::to_string(number) + "\n";
}

std::string threads_with(const std::string& variables)
{
    return preloaded(variables, "plain_host", "count");
}

TEST(Loading, DoesNothing)
{
    const std::string untouched = "threads=1 processors=" + line(allowed_processors());
    const std::string variables = "OMP_PROC_BIND=true MORSE_NUM_THREADS=4 MORSE_VERBOSE=1";
    EXPECT_EQ(preloaded(variables, "plain_host", "describe"), untouched);
    EXPECT_EQ(run(variables, "plain_host", "describe '" + library + "'"), untouched);
}

TEST(Loading, CallsKeepTheCallersAffinity)
{
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=3", "plain_host", "keep-affinity"), "");
}

TEST(Loading, CallsWorkBeforeAndAfterMain)
{
    const std::string other = built("libearly_and_late.so");
    for (const std::string& preload : {preloading(library, other), preloading(other, library)}) {
        const std::string output = run(preload + "MORSE_NUM_THREADS=3", "plain_host", "nothing");
        EXPECT_TRUE(output == "constructor right\ndestructor right\natexit right\n" ||
                    output == "constructor right\natexit right\ndestructor right\n")
            << output;
    }
}

TEST(Loading, AConstructorMayWaitForAThreadThatCalls)
{
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=3", "plain_host",
                        "open-and-count '" + built("libwaiting_constructor.so") + "'"),
              "morse: on entry to DGEMM, parameter number 3 had an illegal value\n1000 2\n3\n");
}

TEST(Loading, UnloadingIsSafe)
{
    EXPECT_EQ(run("MORSE_NUM_THREADS=3", "plain_host", "unload '" + library + "'"), "");
}

bool has_cpu_quota()
{
    std::string version2 = "max";
    std::string version1 = "-1";
    std::ifstream("/sys/fs/cgroup/cpu.max") >> version2;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> version1;
    return version2 != "max" || version1 != "-1";
}

TEST(ThreadCount, FollowsAffinity)
{
    const int cores = to_int(threads_with(""));
    EXPECT_GE(cores, allowed_processors() > 1 && !has_cpu_quota() ? 2 : 1);
    EXPECT_LE(cores, allowed_processors());
    EXPECT_EQ(preloaded("", "plain_host", "count-pinned"), line(1));
}

TEST(ThreadCount, FollowsTheVariablesOfJobScripts)
{
    const int cores = to_int(threads_with(""));
    for (const std::string name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
        EXPECT_EQ(threads_with(name + "=1"), line(1)) << name;
        EXPECT_EQ(threads_with(name + "=2"), line(std::min(2, cores))) << name;
    }
    EXPECT_EQ(threads_with("OMP_NUM_THREADS=1000"), line(cores));
    EXPECT_EQ(threads_with("OPENBLAS_NUM_THREADS=nonsense"), line(cores));
    EXPECT_EQ(threads_with("MORSE_NUM_THREADS=5 OMP_NUM_THREADS=1"), line(5));
}

TEST(ThreadCount, UnboundRanksShareTheCores)
{
    const int processors = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    EXPECT_EQ(threads_with("OMPI_COMM_WORLD_LOCAL_SIZE=" + std::to_string(processors)), line(1));
    EXPECT_EQ(threads_with("OMPI_COMM_WORLD_LOCAL_SIZE=1"), threads_with(""));
}

using OpenMpHost = testing::TestWithParam<const char*>;

TEST_P(OpenMpHost, CallsInsideARegionAddNoThreads)
{
    EXPECT_EQ(preloaded("", GetParam(), "inside"), "");
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=4 OMP_MAX_ACTIVE_LEVELS=4", GetParam(), "inside"), "");
}

TEST_P(OpenMpHost, CallsAlternateWithRegions)
{
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=5", GetParam(), "between"), "");
}

TEST_P(OpenMpHost, ForksAfterItsOwnRegion)
{
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=3", GetParam(), "fork"), "");
}

TEST_P(OpenMpHost, IdleWorkersSoonSleep)
{
    EXPECT_EQ(preloaded("MORSE_NUM_THREADS=2", GetParam(), "rest"), "");
}

TEST_P(OpenMpHost, SetsTheThreadCount)
{
    EXPECT_EQ(preloaded("", GetParam(), "count 1"), line(1));
    EXPECT_EQ(preloaded("OPENBLAS_NUM_THREADS=2", GetParam(), "count 1"), line(1));
    EXPECT_EQ(preloaded("OMP_NUM_THREADS=1", GetParam(), "count 2"), threads_with("OMP_NUM_THREADS=2"));
}

INSTANTIATE_TEST_SUITE_P(, OpenMpHost, testing::Values(MORSE_OPENMP_HOSTS));

TEST(Handler, OursPrintsAndReturns)
{
    const std::string ours =
        "morse: on entry to DPOTRF, parameter number 2 had an illegal value\nreturned -2\n";
    EXPECT_EQ(preloaded("", "plain_host", "illegal"), ours);
    EXPECT_EQ(run(preloading(library, built("libother_blas.so")), "plain_host", "illegal"), ours);
}

TEST(Handler, OneInAHiddenLibraryWins)
{
    const std::string own = built("libown_handler.so");
    const std::string other = built("libother_blas.so");
    for (const std::string& preload : {preloading(library, own), preloading(library, own, other)}) {
        EXPECT_EQ(run(preload, "plain_host", "illegal"), "own handler: DPOTRF 2\nreturned -2\n");
    }
}

TEST(Loading, ComplexResultsComeAsFromTheHiddenBlas)
{
    const std::string dots = "23-10i 23-10i -3+2i -3+2i 0.25\n";
    EXPECT_EQ(preloaded("", "intel_dots", ""), dots + dots);
    EXPECT_EQ(preloaded("MKL_INTERFACE_LAYER=GNU", "gnu_dots", ""), dots + dots);
    EXPECT_EQ(preloaded("", "plain_host", "plug-in '" + built("libintel_plugin.so") + "'"), dots);
}

testing::AssertionResult logs(const std::string& variables, const std::string& text)
{
    const std::string output = threads_with("MORSE_VERBOSE=1 MORSE_NUM_THREADS=4 " + variables);
    return testing::AssertionResult(output.find(text) != std::string::npos) << output;
}

TEST(Settings, ReachThePathsThatTheyName)
{
    EXPECT_TRUE(logs("", "morse: dpotrf m=20 n=20 path=recursive\n"));
    EXPECT_TRUE(logs("", "morse: dpotrf m=700 n=700 path=tile "));
    EXPECT_TRUE(logs("MORSE_TILE_SIZE=13", "morse: dpotrf m=20 n=20 path=tile tile=13 "));
    EXPECT_TRUE(logs("MORSE_TILE_SIZE=32", "morse: dpotrf m=700 n=700 path=tile tile=32 threads=4\n"));
    EXPECT_TRUE(logs("MORSE_ISA=scalar", "morse: isa=scalar\n"));
}

TEST(Settings, ATraceIsAppendedToAndAFailureToWriteItIsReportedOnce)
{
    const std::string path = testing::TempDir() + "morse-trace-" + std::to_string(getpid());
    const auto lines_after_a_run = [&] {
        EXPECT_EQ(threads_with("MORSE_NUM_THREADS=1 MORSE_TRACE='" + path + "'"), line(1));
        std::ifstream file(path);
        const std::string text{std::istreambuf_iterator<char>(file), {}};
        EXPECT_TRUE(text.starts_with("[\n{\"name\":\"potrf\",\"cat\":\"lapack\",\"ph\":\"X\","))
            << text.substr(0, 99);
        return std::count(text.begin(), text.end(), '\n');
    };
    const auto first = lines_after_a_run();
    EXPECT_EQ(lines_after_a_run(), 2 * first - 1);
    std::remove(path.c_str());
    EXPECT_EQ(threads_with("MORSE_NUM_THREADS=1 MORSE_TRACE=/dev/full"),
              "morse: cannot write to MORSE_TRACE=/dev/full: No space left on device\n1\n");
}

TEST(Refusal, OfAllocations)
{
    for (const std::string bytes : {"0", "20000", "1000000"}) {
        EXPECT_EQ(run("MORSE_NUM_THREADS=3", "starved_host", "allocations " + bytes), "") << bytes;
    }
}

TEST(Refusal, OfAddressSpace)
{
    for (const std::string bytes : {"0", "3000000", "30000000"}) {
        EXPECT_EQ(run("MORSE_NUM_THREADS=7", "starved_host", "addresses " + bytes), "") << bytes;
    }
}

TEST(Refusal, OfThreads)
{
    for (const std::string count : {"0", "3"}) {
        EXPECT_EQ(run("MORSE_NUM_THREADS=7", "starved_host", "threads " + count), "") << count;
    }
}

TEST(Refusal, AmidThreadsAndForks)
{
    EXPECT_EQ(run("MORSE_NUM_THREADS=3", "starved_host", "storm 6"), "");
}

/// Each run also has alignments and leading dimensions of its own.
void expect_same_bits(const std::string& variables, const std::string& precisions,
                      const std::string& rounding, std::initializer_list<int> thread_counts)
{
    const auto digests = [&](int threads, int placement) {
        return run(variables + " MORSE_NUM_THREADS=" + std::to_string(threads), "digest_host",
                   precisions + " " + std::to_string(placement) + " " + rounding);
    };
    const std::string alone = digests(1, 0);
    ASSERT_NE(alone.find("laswp"), std::string::npos) << alone;
    for (const int threads : thread_counts) {
        EXPECT_EQ(digests(threads, threads), alone) << threads << " threads, " << variables;
    }
}

TEST(SameBits, AtAnyThreadCountAndAlignment)
{
    expect_same_bits("", "dc", "nearest", {2, 7});
    expect_same_bits("", "sz", "nearest", {3});
    expect_same_bits("", "d", "nearest", {1, 64});
}

TEST(SameBits, OnOtherInstructionSets)
{
    expect_same_bits("MORSE_ISA=avx2", "dc", "nearest", {3});
    expect_same_bits("MORSE_ISA=portable", "s", "nearest", {3});
}

TEST(SameBits, InTheCallersRoundingMode)
{
    expect_same_bits("MORSE_TILE_SIZE=61", "d", "upward", {3});
}

} // namespace
} // namespace morse::test
