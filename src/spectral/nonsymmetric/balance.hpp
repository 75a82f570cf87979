// Balancing: a permutation that isolates eigenvalues, and a scaling that evens out rows and columns.
#pragma once

#include "kernels/level2.hpp"

namespace morse::spectral::nonsymmetric {

using kernels::Span;

/// Returns the rows and columns that are left active. As in LAPACK, `record` has a factor for each of those,
/// and for each other the one that it was exchanged with, counted from 1. `norm` is A's largest part, which
/// is finite, or 0 if A is not to be scaled.
template <class T>
Span balance(const Matrix<T>& A, bool permutes, Real<T> norm, Real<T>* record);

} // namespace morse::spectral::nonsymmetric
