// What host programs share. It is all inline, since they are built with different compilers and libraries.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace morse::test {

/// A hang ends in SIGALRM after this many seconds.
inline constexpr unsigned patience = 400;

/// The /proc folder of each thread of this process.
inline std::vector<std::string> thread_folders()
{
    std::vector<std::string> folders;
    DIR* tasks = opendir("/proc/self/task");
    while (const dirent* entry = readdir(tasks)) {
        if (entry->d_name[0] != '.') {
            folders.push_back(std::string("/proc/self/task/") + entry->d_name);
        }
    }
    closedir(tasks);
    return folders;
}

/// The least of several counts, because a thread that was joined stays listed for a moment.
inline int thread_count()
{
    std::size_t least = thread_folders().size();
    for (int look = 0; look < 20 && least > 1; ++look) {
        usleep(5000);
        least = std::min(least, thread_folders().size());
    }
    return static_cast<int>(least);
}

inline int allowed_processors()
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
}

/// Multiplies a triangle of ones by its transpose, and factors the product again. All of it is exact.
inline bool computes_correctly(int n = 700, void* library = RTLD_DEFAULT)
{
    using Gemm = void(const char*, const char*, int*, int*, int*, double*, double*, int*, double*, int*,
                      double*, double*, int*);
    using Potrf = void(const char*, int*, double*, int*, int*);
    const auto order = static_cast<std::size_t>(n);
    std::vector<double> L(order * order);
    std::vector<double> A(order * order);
    for (std::size_t j = 0; j < order; ++j) {
        std::fill_n(&L[j * order + j], order - j, 1);
    }
    double one = 1;
    double zero = 0;
    int info = -1;
    reinterpret_cast<Gemm*>(dlsym(library, "dgemm_"))("N", "T", &n, &n, &n, &one, L.data(), &n, L.data(), &n,
                                                      &zero, A.data(), &n);
    reinterpret_cast<Potrf*>(dlsym(library, "dpotrf_"))("L", &n, A.data(), &n, &info);
    bool correct = info == 0;
    for (std::size_t j = 0; j < order; ++j) {
        for (std::size_t i = 0; i < order; ++i) {
            correct = correct && A[j * order + i] == (i < j ? static_cast<double>(i + 1) : 1);
        }
    }
    return correct;
}

/// Whether `work` returns true in a child process.
template <class Work>
bool holds_in_child(const Work& work)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(patience);
        _exit(work() ? 0 : 1);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

inline bool computes_on_threads()
{
    return computes_correctly() && thread_count() > 1;
}

/// A host says nothing unless something is wrong.
inline void require(bool condition, const char* claim)
{
    if (!condition) {
        std::printf("not true: %s\n", claim);
    }
}

inline int to_int(const std::string& text)
{
    return static_cast<int>(std::strtol(text.c_str(), nullptr, 10));
}

} // namespace morse::test
