// The usual case of a triangular solve that must not overflow: it would not have.
#pragma once

#include "core/view.hpp"

namespace morse::lapack {

/// Solves A z = x, and returns true, if z is far from overflow. Otherwise, or if memory is refused, x and the
/// floating-point flags stay as they were, and no trap is taken.
template <class T>
bool solve_unless_large(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x);

/// For each column of a triangle, the sum of abs1 off the diagonal.
template <class T>
void off_diagonal_norms(Uplo uplo, const Matrix<const T>& A, Real<T>* norms);

} // namespace morse::lapack
