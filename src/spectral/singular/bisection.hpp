// All singular values of a bidiagonal matrix at once, each to high relative accuracy.
#pragma once

#include "core/view.hpp"

namespace morse::spectral {

/// Replaces d by the singular values, in falling order but for rounding. No element of e is negligible, and
/// `least` is 1 / |B^-1| in the 1-norm or the infinity norm. Returns false, and does nothing, if the values
/// may lie more than about 2^100 apart, or memory is refused.
template <class R>
bool find_values_by_bisection(Index n, R* d, const R* e, double least);

} // namespace morse::spectral
