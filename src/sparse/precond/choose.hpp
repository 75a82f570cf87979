// Builds the preconditioner that options name.
#pragma once

#include "sparse/options.hpp"
#include "sparse/precond/refreshable.hpp"
#include "sparse/survey.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

/// Scaling and matching happen inside the result, which approximates the inverse of A itself.
/// A, and the renumbering that led to it, must outlive the result.
template <class T>
Built<T> build_preconditioner(const Csr<T>& A, const Survey& survey, const Permutation& renumbering,
                              const SetupOptions& options);

} // namespace morse::sparse
