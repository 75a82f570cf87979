// Undoes a scaling that hides a differential operator from multigrid.
#pragma once

#include <optional>

#include "sparse/precond/matching.hpp"
#include "sparse/survey.hpp"

namespace morse::sparse {

/// Aggregates correct only errors that are nearly constant, and add their rows with equal weights. This is a
/// scaling after which A's rows and columns sum to about zero and its diagonal has one sign, or nothing if A
/// will do as it is. A Hermitian matrix whose diagonal has one sign stays Hermitian.
template <class T>
std::optional<Scaling> balance(const Csr<T>& A, const Survey& survey);

} // namespace morse::sparse
