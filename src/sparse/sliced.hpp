// The form in which a matrix is multiplied.
#pragma once

#include <memory>

#include "sparse/operator.hpp"

namespace morse::sparse {

/// A copy of A, of any shape, in slices. A stored zero counts as no entry: it ignores a NaN in x.
template <class T>
std::unique_ptr<Operator<T>> store(const Csr<T>& A);

} // namespace morse::sparse
