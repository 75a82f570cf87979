// ILUT: Gaussian elimination that drops small entries. Its set-up is serial, but it copes with the most.
#pragma once

#include "sparse/precond/refreshable.hpp"

namespace morse::sparse {

/// The factors have about `fill` times A's entries at most, or more if A is small. A larger `fill` also
/// lowers the size below which entries are dropped. A should be scaled.
template <class T>
Built<T> threshold_factors(const Csr<T>& A, double fill);

} // namespace morse::sparse
