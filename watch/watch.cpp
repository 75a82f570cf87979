// Where a stub goes at its first call, and at every call that is counted or logged.
#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <new>

#include "core/verbose.hpp"
#include "runtime/loader.hpp"
#include "watch/frame.hpp"
#include "watch/integer_width.hpp"

std::atomic<std::uintptr_t> morse_watch_pages[1U << 16U];
extern "C" const morse::watch::Entry morse_watch_entries[];

namespace morse::watch {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
/// As from a shell, for a command that cannot be run.
constexpr int refusal_status = 126;

OpenLedger ledger;
bool is_verbose = false;
std::atomic<unsigned (*)()> gpu_calls{nullptr};

void start()
{
    ledger.open();
    const char* verbose = std::getenv("MORSE_VERBOSE");
    is_verbose = verbose != nullptr && verbose[0] != '\0' && strcasecmp(verbose, "0") != 0;
}

/// To go on would give wrong answers.
[[noreturn]] void refuse(const char* name, const char* reason)
{
    log_line("stopping this program at its call of %s: %s", name, reason);
    _exit(refusal_status);
}

bool has_wide_integers(const Entry& entry, const void* caller)
{
    const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(caller) >> PAGE_SHIFT;
    std::atomic<std::uintptr_t>& slot = morse_watch_pages[page % std::size(morse_watch_pages)];
    if (const std::uintptr_t known = slot.load(relaxed); known == page || known == ~page) {
        return known != page;
    }
    const Width width = integer_width_of(caller);
    if (width == Width::Unclear) {
        refuse(entry.name, "it has BLAS libraries with 32-bit and with 64-bit integers under the same names, "
                           "and the caller is linked to neither");
    }
    slot.store(width == Width::Wide ? ~page : page, relaxed);
    return width == Width::Wide;
}

void* find_target(const Entry& entry, bool widens)
{
    const runtime::LoaderUse use;
    const char* suffix = std::string_view(entry.name).ends_with('_') ? "64_" : "_64";
    char name[128];
    std::snprintf(name, sizeof name, "%s%s", entry.name, widens ? suffix : "");
    void* target = dlsym(RTLD_NEXT, name);
    if (target == nullptr) {
        refuse(entry.name, widens ? "its BLAS has 64-bit integers, and this build of MORSE has none"
                                  : "libmorse.so is not loaded");
    }
    gpu_calls = reinterpret_cast<unsigned (*)()>(dlsym(RTLD_NEXT, "morse_gpu_calls_of_thread"));
    dlerror();
    return target;
}

/// Null if memory is refused.
const Routine* routine_of(Entry& entry)
{
    const Routine* routine = entry.routine.load();
    if (void* memory = routine == nullptr ? std::malloc(sizeof(Routine)) : nullptr) {
        routine = new (memory) Routine(entry.name);
        entry.routine = routine;
    }
    return routine;
}

unsigned gpu_calls_so_far()
{
    const auto count = gpu_calls.load(relaxed);
    return count != nullptr ? count() : 0;
}

std::int64_t now()
{
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void record(const Frame& frame, std::int64_t nanoseconds)
{
    const Routine& routine = *frame.routine;
    const bool is_on_gpu = gpu_calls_so_far() != frame.gpu_calls;
    const Runner runner = is_on_gpu && routine.runner() == Runner::Ours ? Runner::Gpu : routine.runner();
    const std::size_t key = 2 * (frame.entry - morse_watch_entries) + (is_on_gpu ? 1 : 0);
    if (Row* row = ledger.row(key, routine.name(), runner)) {
        const Problem problem = routine.problem(frame.arguments);
        add_call(*row, problem.sizes, nanoseconds, routine.flops(problem));
    }
    if (is_verbose) {
        char arguments[180];
        char time[32] = "";
        routine.describe(frame.arguments, arguments, sizeof arguments);
        if (frame.is_timed != 0) {
            std::snprintf(time, sizeof time, " in %lld ns", static_cast<long long>(nanoseconds));
        }
        log_line("%s(%s) by %s%s", frame.entry->name, arguments, name_of(runner), time);
    }
}

void begin_record(Frame& frame, bool is_wide)
{
    frame.routine = routine_of(*frame.entry);
    if (frame.routine == nullptr) {
        return;
    }
    frame.routine->read(frame.integers, frame.callers_stack, is_wide, frame.arguments);
    frame.gpu_calls = gpu_calls_so_far();
    if (frame.routine->needs_its_caller()) {
        record(frame, 0);
        return;
    }
    std::copy_n(frame.callers_stack, std::size(frame.stack), frame.stack);
    frame.is_timed = 1;
    frame.start = now();
}

} // namespace

extern "C" void* morse_watch_begin(Frame* frame)
{
    const int host_errno = errno;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);

    Entry& entry = *frame->entry;
    const bool widens = entry.is_plain != 0 && has_wide_integers(entry, frame->caller);
    std::atomic<void*>& known = entry.targets[widens ? 1 : 0];
    void* target = known.load();
    if (target == nullptr) {
        known = target = find_target(entry, widens);
    }

    frame->is_timed = 0;
    if (is_verbose || ledger.has_rows()) {
        begin_record(*frame, widens || entry.is_plain == 0);
    } else if (!widens) {
        entry.next = target;
    }
    errno = host_errno;
    return target;
}

extern "C" void morse_watch_end(const Frame* frame)
{
    const int host_errno = errno;
    record(*frame, now() - frame->start);
    errno = host_errno;
}

} // namespace morse::watch
