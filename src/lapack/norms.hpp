// Norms of column-major matrices that are not empty. A NaN anywhere gives NaN.
#pragma once

#include "core/trapezoid.hpp"

namespace morse::lapack {

enum class Norm : unsigned char { Largest, One, Infinity, Frobenius };

/// The norm of the elements that A has, and of the ones on its diagonal if that is a unit one, which A lacks.
/// The infinity norm needs `work` for a number per row.
template <class T>
Real<T> band_norm(Norm norm, const Band<const T>& A, Diag diag, Real<T>* work);

/// The norm of a matrix of which one triangle is stored. The one and infinity norms need `work` as above.
template <class T>
Real<T> symmetric_norm(Norm norm, Symmetry symmetry, Uplo uplo, const Matrix<const T>& A, Real<T>* work);

} // namespace morse::lapack
