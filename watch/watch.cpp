// Where a stub goes at its first call, and at every call that is counted or logged.
#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <new>

#include "core/verbose.hpp"
#include "interface/morse_private.hpp"
#include "runtime/loaded_objects.hpp"
#include "watch/frame.hpp"
#include "watch/integer_width.hpp"

std::atomic<std::uintptr_t> morse_watch_pages[1U << 16U];
extern "C" const morse::watch::Entry morse_watch_entries[];

namespace morse::watch {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
/// As from a shell, for a command that cannot be run.
constexpr int refusal_status = 126;

OpenLedgers ledgers;
bool is_verbose = false;
std::atomic<bool> knows_pages{false};
std::atomic<unsigned (*)()> gpu_calls{nullptr};

void start()
{
    ledgers.open();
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
    knows_pages = true;
    slot.store(width == Width::Wide ? ~page : page, relaxed);
    return width == Width::Wide;
}

/// Code of the other width may be loaded where this was.
void forget_pages()
{
    if (knows_pages) {
        for (std::atomic<std::uintptr_t>& slot : morse_watch_pages) {
            if (slot.load(relaxed) != 0) {
                slot.store(0, relaxed);
            }
        }
    }
}

template <class Function>
Function* from_library(const char* name)
{
    return reinterpret_cast<Function*>(runtime::definition_beside(mark_of_library, name));
}

void* find_target(const Entry& entry, bool widens)
{
    const char* suffix = std::string_view(entry.name).ends_with('_') ? "64_" : "_64";
    char name[128];
    std::snprintf(name, sizeof name, "%s%s", entry.name, widens ? suffix : "");
    void* target = from_library<void>(name);
    if (target == nullptr) {
        refuse(entry.name, widens ? "its BLAS has 64-bit integers, and this build of MORSE has none"
                                  : "libmorse.so is not loaded");
    }
    gpu_calls = from_library<decltype(morse_private_gpu_calls)>("morse_private_gpu_calls");
    if (widens) {
        from_library<decltype(morse_private_note_widening)>("morse_private_note_widening")();
    }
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
    const Problem problem = routine.problem(frame.arguments);
    for (Ledger* ledger : ledgers.with_rows()) {
        if (Row* row = row_of(*ledger, key, routine.name(), runner)) {
            add_call(*row, problem.sizes, nanoseconds, routine.flops(problem));
        }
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

/// The kernel reads the set of signals before it rejects the request.
bool is_readable(const void* address)
{
    return syscall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(std::uint64_t)) == 0 || errno != EFAULT;
}

/// We do not know how many words are arguments, and a coroutine's stack may end soon after the last.
void copy_stack(Frame& frame)
{
    constexpr std::uintptr_t page_size = 1U << PAGE_SHIFT;
    const std::uintptr_t* words = frame.callers_stack;
    const std::size_t on_page = -reinterpret_cast<std::uintptr_t>(words) % page_size / sizeof *words;
    const bool is_whole = on_page >= std::size(frame.stack) || is_readable(words + on_page);
    std::copy_n(words, is_whole ? std::size(frame.stack) : on_page, frame.stack);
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
    copy_stack(frame);
    frame.is_timed = 1;
    frame.start = now();
}

} // namespace

extern "C" void* morse_watch_begin(Frame* frame)
{
    Entry& entry = *frame->entry;
    frame->is_timed = 0;
    if (void* own = routine_of_blas_being_asked(entry.name)) {
        return own;
    }
    const int host_errno = errno;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);

    const bool widens = entry.is_plain != 0 && has_wide_integers(entry, frame->caller);
    std::atomic<void*>& known = entry.targets[widens ? 1 : 0];
    void* target = known.load();
    if (target == nullptr) {
        known = target = find_target(entry, widens);
    }

    if (is_verbose || !ledgers.with_rows().empty()) {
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

extern "C" __attribute__((visibility("default"))) int dlclose(void* handle) noexcept
{
    const auto next = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"));
    const auto before = runtime::unloadings();
    const int status = next(handle);
    if (runtime::unloadings() != before) {
        forget_pages();
    }
    return status;
}

} // namespace morse::watch
