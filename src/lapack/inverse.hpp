// Inverses of triangles, and from the Cholesky and LU factors. Views may have either layout.
// As in the reference, X A - I is the residual that stays small.
#pragma once

#include "lapack/pivots.hpp"

namespace morse::lapack {

/// 0, or the 1-based index of the first zero on the diagonal.
template <class T>
Index first_zero_on_diagonal(const Matrix<T>& A)
{
    for (Index j = 0; j < A.rows; ++j) {
        if (A(j, j) == T(0)) {
            return j + 1;
        }
    }
    return 0;
}

/// Inverts a triangle, unless first_zero_on_diagonal(), which it returns, finds it singular.
template <class T>
Index trtri(Uplo uplo, Diag diag, const Matrix<T>& A);

/// Replaces U by U U^H, or L by L^H L.
template <class T>
void lauum(Uplo uplo, const Matrix<T>& A);

/// Replaces getrf's factors by the inverse, and returns as trtri. `work` holds at least one column.
template <class T>
Index getri(const Matrix<T>& A, const Pivot* ipiv, const Vector<T>& work);

} // namespace morse::lapack
