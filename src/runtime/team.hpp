// The one place where a parallel region starts, made safe for any host.
#pragma once

namespace morse::runtime {

/// While it lives, the calling thread's calls use no others.
class OneThread {
public:
    explicit OneThread(bool applies = true);
    ~OneThread();
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;

private:
    bool was_limited_;
};

using TeamBody = void (*)(void* context, int thread, int team_size);

/// Runs `body` on each thread of a team of at most `threads`, in the caller's floating-point modes.
/// The team is smaller, down to the caller alone, when threads or memory are refused or the cores are busy
/// with other calls. `threads` comes from threads_for().
void run_team(int threads, TeamBody body, void* context);

/// Inside a team, or the scope of a OneThread.
bool is_limited_to_one_thread();

/// From inside a team: the calling thread's place in it.
int thread_number();

/// From inside a team: has `body` run as an OpenMP task, before run_team() returns.
void spawn_task(void (*body)(void* context), void* context);

} // namespace morse::runtime
