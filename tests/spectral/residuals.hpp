// The errors of eigenvalue and singular value decompositions. Products with a few random vectors estimate
// Frobenius norms in O(n^2) operations. A NaN gives NaN, which is below no limit.
#pragma once

#include "support/dense.hpp"

namespace morse::test {

/// The limit on each of these, in units that are stricter than those in which LAPACK's tests allow 30 or
/// more.
inline constexpr double most_spectral_error = 8;

/// |Q^H Q - I| in units of epsilon times the rows of Q.
double orthogonality_loss(Precision precision, const Dense& Q);

/// |A V - U diag(values)| in units of sqrt(n) epsilon |A|. For eigenvectors, U is V.
double spectral_residual(Precision precision, const Dense& A, const Dense& V, const Dense& U,
                         const std::vector<double>& values);

/// |A V - V S| in the same units.
double similarity_residual(Precision precision, const Dense& A, const Dense& V, const Dense& S);

/// The largest difference, in units of sqrt(n) epsilon times the largest of `expected`.
double largest_difference(Precision precision, const std::vector<double>& expected,
                          const std::vector<double>& actual);

} // namespace morse::test
