// Threads of our own, for a series of loops so short that starting OpenMP regions would take much of their
// time. They poll while the series lasts. One thread calls these functions at a time.
#pragma once

#include "runtime/loop.hpp"

namespace morse::runtime {

inline constexpr int most_standby_threads = 32;

/// Runs the loop on at most `threads`, the caller included. The caller does any share that its thread has not
/// begun, so it never waits for one to wake. Returns whether they all came in time.
bool run_on_standby(const Loop& loop, int threads);

/// Sends them to sleep, since OpenMP's threads are about to need the cores.
void dismiss_standby();

/// For the child of a fork.
void forget_standby();

} // namespace morse::runtime
