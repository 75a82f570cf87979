// Preconditioners that invert the diagonal, or blocks on it.
#pragma once

#include "sparse/precond/refreshable.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

/// If it must be `definite`, it takes the diagonal's magnitudes, and the row's largest for a zero.
template <class T>
Built<T> jacobi(const Csr<T>& A, bool definite);

/// The blocks are runs of `size` unknowns in the numbering that A had before `renumbering`.
template <class T>
Built<T> block_jacobi(const Csr<T>& A, Index size, const Permutation& renumbering);

} // namespace morse::sparse
