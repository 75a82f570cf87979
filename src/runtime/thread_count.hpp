// What the teams tell the choice of thread counts.
#pragma once

namespace morse::runtime {

/// Nanoseconds on a steady clock.
double now();

/// How long a worker took to hear of a region.
void note_handoff(double sample);

void note_region_end();

/// For the child of a fork.
void forget_history();

} // namespace morse::runtime
