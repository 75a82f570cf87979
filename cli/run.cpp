#include "run.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "interface/morse_private.hpp"
#include "report.hpp"

namespace morse::cli {
namespace {

/// A shell's statuses.
constexpr int cannot_run = 126;
constexpr int not_found = 127;

template <class Result>
Result checked(Result result, const char* action)
{
    if (result == Result(-1)) { // NOLINT(performance-no-int-to-ptr): that is MAP_FAILED.
        throw std::runtime_error(std::string("cannot ") + action + ": " + std::strerror(errno));
    }
    return result;
}

void prepend(const char* variable, const std::string& first)
{
    const char* rest = std::getenv(variable);
    setenv(variable, (rest != nullptr && rest[0] != '\0' ? first + ':' + rest : first).c_str(), 1);
}

/// Preloads the library that this command runs on, and the companions beside it.
void set_preload()
{
    Dl_info library{};
    dladdr(dlsym(RTLD_NEXT, mark_of_library), &library);
    const std::string path = library.dli_fname != nullptr ? library.dli_fname : "";
    const std::size_t slash = path.rfind('/');
    char resolved[PATH_MAX];
    if (slash == std::string::npos || realpath(path.substr(0, slash + 1).c_str(), resolved) == nullptr) {
        throw std::runtime_error("cannot find the folder of libmorse.so");
    }
    const std::string folder = resolved;
    const auto has = [&](const char* file) { return access((folder + '/' + file).c_str(), R_OK) == 0; };
    if (!has("libmorse_run.so")) {
        throw std::runtime_error("no libmorse_run.so in " + folder + "; it is built for x86-64 and AArch64");
    }
    if (folder.find_first_of(":;") != std::string::npos) {
        throw std::runtime_error("the loader cannot take a folder with : or ; in its name: " + folder);
    }
    // A space ends a name in LD_PRELOAD, but not in LD_LIBRARY_PATH.
    const std::string prefix = folder.find(' ') == std::string::npos ? folder + '/' : "";
    if (prefix.empty()) {
        prepend("LD_LIBRARY_PATH", folder);
    }
    if (has("libmorse_scipy.so")) {
        prepend("LD_PRELOAD", prefix + "libmorse_scipy.so");
    }
    prepend("LD_PRELOAD", prefix + path.substr(slash + 1));
    prepend("LD_PRELOAD", prefix + "libmorse_run.so");
    // AddressSanitizer wants to come first for the sake of malloc, which we leave to it.
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

struct SharedLedger {
    int file;
    const watch::Ledger& ledger;
};

/// The command opens it by a path, so that it inherits no descriptor and nothing is left behind.
SharedLedger share_ledger(bool has_rows)
{
    const std::size_t size = has_rows ? sizeof(watch::Ledger) : watch::short_ledger_size;
    const int lowest = checked(memfd_create(watch::ledger_name, MFD_CLOEXEC), "share memory");
    // Our messages must not go there if standard error is closed.
    const int file = checked(fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "share memory");
    close(lowest);
    checked(ftruncate(file, static_cast<off_t>(size)), "share memory");
    const std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
    prepend(watch::ledger_variable, path);
    void* memory = checked(mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0), "share memory");
    return {file, *static_cast<watch::Ledger*>(memory)};
}

/// So that the other end of a pipe learns when the command closes its own.
void close_all_but_errors_and(int kept)
{
    std::vector<int> files;
    std::error_code ignored;
    for (const auto& link : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        files.push_back(std::stoi(link.path().filename()));
    }
    for (const int file : files) {
        if (file != STDERR_FILENO && file != kept) {
            close(file);
        }
    }
}

/// Starts the command with the signal mask and dispositions that we were given, and blocks all signals here.
/// Returns 0 with errno set if it cannot be run.
pid_t start(char** command)
{
    int errors[2];
    checked(pipe2(errors, O_CLOEXEC), "make a pipe");
    sigset_t all;
    sigset_t given;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &given);
    const auto given_for_children = std::signal(SIGCHLD, SIG_DFL);
    const pid_t parent = getpid();
    const pid_t child = checked(fork(), "start a process");
    if (child == 0) {
        // SIGKILL cannot be passed on.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, given_for_children);
        sigprocmask(SIG_SETMASK, &given, nullptr);
        if (getppid() == parent) {
            execvp(command[0], command);
        }
        const int error = errno;
        _exit(write(errors[1], &error, sizeof error) > 0 ? not_found : cannot_run);
    }
    close(errors[1]);
    int error = 0;
    const bool has_failed = read(errors[0], &error, sizeof error) > 0;
    close(errors[0]);
    errno = error;
    return has_failed ? 0 : child;
}

void take_default_action(int signal)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &one, nullptr);
    sigprocmask(SIG_BLOCK, &one, nullptr);
}

bool is_stop(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/// A terminal sends its signals to the whole job, so the command has had them too.
bool is_from_terminal(const siginfo_t& signal)
{
    const int number = signal.si_signo;
    return signal.si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_stop(number));
}

bool is_pending(int signal)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

void pass_on(const siginfo_t& signal, pid_t child)
{
    if (signal.si_signo == SIGCHLD || is_from_terminal(signal) || signal.si_pid == child) {
        return;
    }
    if (signal.si_code == SI_QUEUE) {
        sigqueue(child, signal.si_signo, signal.si_value);
    } else {
        kill(child, signal.si_signo);
    }
}

/// Passes signals on until the child has ended, and returns its wait status. When job control stops the
/// child, we stop too, since that is what a shell sees. Whoever sends SIGSTOP to the child alone will resume
/// it alone.
int attend(pid_t child)
{
    sigset_t all;
    sigfillset(&all);
    int stopped_by = 0;
    bool is_asked_to_stop = false;
    for (;;) {
        int status = 0;
        siginfo_t signal{};
        if (checked(waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED), "wait for the command") != 0) {
            if (WIFEXITED(status) || WIFSIGNALED(status)) {
                return status;
            }
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        } else if (stopped_by != 0 && (is_stop(stopped_by) || is_asked_to_stop) && !is_pending(SIGCONT)) {
            take_default_action(std::exchange(stopped_by, 0));
        } else if (sigwaitinfo(&all, &signal) > 0) {
            pass_on(signal, child);
            is_asked_to_stop = is_stop(signal.si_signo) || (is_asked_to_stop && signal.si_signo != SIGCONT);
        }
    }
}

} // namespace

std::optional<RunRequest> parse_run(char** argv)
{
    const auto take = [&argv](const char* word) {
        const bool is_next = *argv != nullptr && std::strcmp(*argv, word) == 0;
        argv += is_next ? 1 : 0;
        return is_next;
    };
    if (*argv++ == nullptr || !take("run")) {
        return std::nullopt;
    }
    const bool wants_report = take("--report");
    const bool is_marked = take("--");
    if (*argv == nullptr || (!is_marked && **argv == '-')) {
        return std::nullopt;
    }
    return RunRequest{wants_report, argv};
}

int run_command(const RunRequest& request)
{
    const char* name = request.command[0];
    set_preload();
    const auto [ledger_file, ledger] = share_ledger(request.wants_report);
    const pid_t child = start(request.command);
    if (child == 0) {
        const int error = errno;
        std::fprintf(stderr, "morse: cannot run %s: %s\n", name, std::strerror(error));
        return error == ENOENT ? not_found : cannot_run;
    }
    close_all_but_errors_and(ledger_file);
    const int status = attend(child);

    if (!ledger.is_reached) {
        std::fprintf(
            stderr,
            "morse: no call reached the library. Either %s made none on this machine, or its BLAS is "
            "linked statically, renamed or opened by path\n",
            name);
    } else if (request.wants_report) {
        print_report(ledger);
    }
    if (WIFSIGNALED(status)) {
        // The command's core dump is the one that is wanted.
        prctl(PR_SET_DUMPABLE, 0);
        std::signal(WTERMSIG(status), SIG_DFL);
        take_default_action(WTERMSIG(status));
        return 128 + WTERMSIG(status);
    }
    return WEXITSTATUS(status);
}

} // namespace morse::cli
