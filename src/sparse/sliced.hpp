// The form in which a matrix is multiplied.
#pragma once

#include <memory>

#include "sparse/operator.hpp"

namespace morse::sparse {

/// A copy of A, of any shape, in slices. A stored zero counts as no entry: it ignores a NaN in x.
/// `is_hermitian` is only a hint.
template <class T>
std::unique_ptr<Operator<T>> store(const Csr<T>& A, bool is_hermitian = false);

/// The same for A times a diagonal matrix.
template <class T>
std::unique_ptr<Operator<T>> store_weighted(const Csr<T>& A, const T* weights);

} // namespace morse::sparse
