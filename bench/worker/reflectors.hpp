// The LAPACK auxiliaries that make and apply reflections and rotations.
#pragma once

#include "problem.hpp"

namespace bench {

void larfg(Problem& p);
void larf(Problem& p);
void larft(Problem& p);
void larfb(Problem& p);
void lasr(Problem& p);

} // namespace bench
