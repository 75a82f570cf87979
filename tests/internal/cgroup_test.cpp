// Reading the CPU quota from control-group files.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <unistd.h>

#include "runtime/cores.hpp"

namespace morse::runtime {
namespace {

namespace fs = std::filesystem;

class CgroupQuota : public testing::Test {
protected:
    void TearDown() override { fs::remove_all(root_); }

    void write(const fs::path& name, const std::string& text) const
    {
        fs::create_directories((root_ / name).parent_path());
        std::ofstream(root_ / name) << text;
    }

    int quota_for(const std::string& membership) const
    {
        write("membership", membership);
        return cgroup_quota((root_ / "membership").c_str(), root_.c_str());
    }

private:
    fs::path root_ = fs::temp_directory_path() / ("morse-cgroup-" + std::to_string(getpid()));
};

TEST_F(CgroupQuota, IsTheTightestOfAGroupAndItsAncestorsRoundedUp)
{
    write("jobs/cpu.max", "250000 100000\n");
    write("jobs/mine/cpu.max", "800000 100000\n");
    EXPECT_EQ(quota_for("0::/jobs/mine\n"), 3);
}

TEST_F(CgroupQuota, IsFoundAtTheTopInsideAContainer)
{
    write("cpu.max", "50000 100000\n");
    EXPECT_EQ(quota_for("0::/\n"), 1);
    EXPECT_EQ(quota_for("0::/path/on/the/host\n"), 1);
}

TEST_F(CgroupQuota, ReadsVersionOne)
{
    write("cpu/job/cpu.cfs_quota_us", "400000\n");
    write("cpu/job/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(quota_for("5:memory:/other\n2:cpu,cpuacct:/job\n"), 4);
    EXPECT_EQ(quota_for("3:cpuset:/job\n"), 0);
}

TEST_F(CgroupQuota, IsZeroWithoutALimit)
{
    write("cpu.max", "max 100000\n");
    write("cpu/cpu.cfs_quota_us", "-1\n");
    write("cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(quota_for("1:cpu:/\n0::/\n"), 0);
    EXPECT_EQ(cgroup_quota("", ""), 0);
}

TEST_F(CgroupQuota, SurvivesRandomFiles)
{
    const std::string pieces[] = {":",
                                  "::",
                                  "/",
                                  "\n",
                                  "\r\n",
                                  ",",
                                  " ",
                                  "cpu",
                                  "max",
                                  "0",
                                  "7",
                                  "-",
                                  "99999999999999999999",
                                  std::string(1, '\0'),
                                  std::string(5000, 'x')};
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const auto random_text = [&] {
        std::string text;
        for (auto count = random() % 12; count > 0; --count) {
            text += pieces[random() % std::size(pieces)];
        }
        return text;
    };
    for (int trial = 0; trial < 1000; ++trial) {
        write("cpu.max", random_text());
        EXPECT_GE(quota_for(random_text()), 0);
    }
}

} // namespace
} // namespace morse::runtime
