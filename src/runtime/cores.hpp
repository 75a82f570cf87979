// What the operating system lets this process use.
#pragma once

#include <sched.h>

namespace morse::runtime {

/// The cores that the calling thread may run on, at the time of construction.
class Affinity {
public:
    Affinity() : is_known_(sched_getaffinity(0, sizeof sets_, sets_) == 0) {}

    void restore() const
    {
        if (is_known_) {
            sched_setaffinity(0, sizeof sets_, sets_);
        }
    }

    /// Moves the calling thread to another of them, if there is one, and leaves it free to come back.
    void leave(int core) const;

private:
    cpu_set_t sets_[8]{}; // Linux supports at most 8,192 cores.
    bool is_known_;
};

/// The tightest CPU quota of the process's control groups and their ancestors, in cores, rounded up.
/// 0 when there is none. The arguments are /proc/self/cgroup and /sys/fs/cgroup, except in tests.
int cgroup_quota(const char* membership_file, const char* mount_point);

/// Our share of the `allowed` cores, after the control group's quota and the node's other MPI ranks.
int usable_cores(int allowed);

} // namespace morse::runtime
