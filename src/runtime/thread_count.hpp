// What the teams tell the choice of thread counts.
#pragma once

namespace morse::runtime {

/// Nanoseconds on a steady clock.
double now();

/// How long a worker took to hear of a region.
void note_handoff(double sample);

/// The least work, in nanoseconds, that is worth giving to a thread. It grows with the distance of the cores.
double least_useful_share();

void note_region_end();

/// For the child of a fork.
void forget_history();

} // namespace morse::runtime
