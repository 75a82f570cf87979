// OpenMP keeps a pool of workers for each thread that starts a team. This guards those pools.
#pragma once

namespace morse::runtime {

/// Runs an OpenMP parallel region of at least `threads` threads and at most `limit`, or of fewer when the
/// system refuses threads. Returns false, having run nothing, when there can be no team at all.
/// One thread calls this at a time.
bool run_parallel_region(int threads, int limit, void (*body)(void*), void* data);

/// libgomp ends the process when it is refused the memory for a team or its tasks, so this asks first.
bool has_memory_for_team(int threads);

/// Whether the calling thread's regions are started by another thread, which must first be woken.
bool needs_deputy();

/// For the child of a fork, where every pool has lost its threads.
void forget_pools();

} // namespace morse::runtime
