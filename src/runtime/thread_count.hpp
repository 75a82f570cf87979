// What the program and the teams tell the choice of thread counts.
#pragma once

namespace morse::runtime {

/// The program's own number of threads, in place of the environment's. 0 withdraws it.
void set_thread_limit(int threads);

/// What available_threads gives outside parallel regions, if the program has not told OpenMP another number.
int thread_limit();

/// Nanoseconds on a steady clock.
double now();

/// How long a worker took to hear of a region.
void note_handoff(double sample);

/// The least work, in nanoseconds, that is worth giving to a thread. It grows with the distance of the cores.
double least_useful_share();

/// Whether the calling thread has led no region for as long as workers spin.
bool workers_may_sleep();

enum class RegionKind : unsigned char { Loop, Team };

void note_region_end(RegionKind kind);

/// Whether the job that threads_for() was last asked about should go to the standby threads.
bool call_suits_standby();

void note_standby_end(bool helped);

/// For the child of a fork.
void forget_history();

} // namespace morse::runtime
