#include "runtime/cores.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

#include "core/settings.hpp"

namespace morse::runtime {
namespace {

struct Numbers {
    long first;
    long second;
};

/// The numbers that start a control file; 0 for "max" and for a missing file.
Numbers read_numbers(const char* folder, const char* name)
{
    char path[PATH_MAX + 32];
    char text[64] = "";
    std::snprintf(path, sizeof path, "%s/%s", folder, name);
    if (std::FILE* file = std::fopen(path, "re")) {
        text[std::fread(text, 1, sizeof text - 1, file)] = '\0';
        std::fclose(file);
    }
    char* rest = nullptr;
    const long first = std::strtol(text, &rest, 10);
    return {first, std::strtol(rest, nullptr, 10)};
}

/// Microseconds of CPU time allowed, and per how many.
Numbers quota_of(const char* folder, bool unified)
{
    if (unified) {
        return read_numbers(folder, "cpu.max");
    }
    return {read_numbers(folder, "cpu.cfs_quota_us").first, read_numbers(folder, "cpu.cfs_period_us").first};
}

long tightest_quota(const char* mount_point, const char* group, bool unified)
{
    char folder[PATH_MAX];
    std::snprintf(folder, sizeof folder, "%s%s%s/", mount_point, unified ? "" : "/cpu", group);
    long tightest = INT_MAX;
    // A container sees only the top of this path, so missing folders are normal.
    const char* top = folder + std::strlen(mount_point);
    for (char* slash = std::strrchr(folder, '/'); slash != nullptr && slash >= top;
         slash = std::strrchr(folder, '/')) {
        *slash = '\0';
        const auto [time, period] = quota_of(folder, unified);
        if (time > 0 && period > 0) {
            tightest = std::min(tightest, (time - 1) / period + 1);
        }
    }
    return tightest;
}

bool lists_cpu(char* controllers)
{
    while (const char* name = strsep(&controllers, ",")) {
        if (std::strcmp(name, "cpu") == 0) {
            return true;
        }
    }
    return false;
}

int quota = 0;
int online = 0;

} // namespace

void Affinity::leave(int core) const
{
    Affinity others = *this;
    CPU_CLR_S(static_cast<std::size_t>(core), sizeof sets_, others.sets_);
    if (is_known_ && CPU_COUNT_S(sizeof sets_, others.sets_) > 0) {
        others.restore();
        restore();
    }
}

int cgroup_quota(const char* membership_file, const char* mount_point)
{
    std::FILE* file = std::fopen(membership_file, "re");
    if (file == nullptr) {
        return 0;
    }
    long tightest = INT_MAX;
    char line[PATH_MAX];
    while (std::fgets(line, sizeof line, file) != nullptr) {
        // "hierarchy:controllers:path", where version 2 lists no controllers.
        char* rest = line;
        strsep(&rest, ":");
        char* controllers = strsep(&rest, ":");
        const char* group = strsep(&rest, "\n");
        if (group != nullptr) {
            const bool unified = *controllers == '\0';
            if (unified || lists_cpu(controllers)) {
                tightest = std::min(tightest, tightest_quota(mount_point, group, unified));
            }
        }
    }
    std::fclose(file);
    return tightest == INT_MAX ? 0 : static_cast<int>(tightest);
}

int usable_cores(int allowed)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
        quota = cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup");
        online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    });
    // Ranks that are bound to cores of their own are below their share already.
    const int share = (quota > 0 ? std::min(quota, online) : online) / settings().ranks_on_node;
    return std::max(1, std::min(allowed, share));
}

} // namespace morse::runtime
