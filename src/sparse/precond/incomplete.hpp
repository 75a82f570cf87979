// Incomplete factorizations that solve L U = A on a pattern: ILU(0), IC(0), ParILU, ParIC and ParILUT.
#pragma once

#include "sparse/options.hpp"
#include "sparse/precond/refreshable.hpp"

namespace morse::sparse {

/// The Cholesky forms enlarge the diagonal until every pivot has its sign.
template <class T>
Built<T> incomplete_factors(const Csr<T>& A, const SetupOptions& options);

} // namespace morse::sparse
