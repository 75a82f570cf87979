// Multigrid by plain aggregation, with Gauss-Seidel smoothing.
#pragma once

#include "sparse/precond/refreshable.hpp"
#include "sparse/survey.hpp"

namespace morse::sparse {

/// Whether the diagonal spans few enough orders of magnitude for the cycle's single precision.
bool fits_multigrid(const Survey& survey);

/// New values keep the aggregates.
template <class T>
Built<T> multigrid(const Csr<T>& A, const Survey& survey, bool one_level);

} // namespace morse::sparse
