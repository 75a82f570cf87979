// Shares a batch of factorizations, solves or inversions among threads, and among lanes when they are tiny.
#pragma once

#include "kernels/batch.hpp"

namespace morse::batch {

using Action = kernels::BatchAction;
template <class T>
using Problem = kernels::BatchProblem<T>;

/// A member's result depends on nothing but its own data and the sizes.
template <class T>
void run(const Problem<T>& problem);

} // namespace morse::batch
