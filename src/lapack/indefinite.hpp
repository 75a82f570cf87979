// Symmetric and Hermitian indefinite systems, by Bunch and Kaufman's pivoting, in LAPACK's format.
// A lower triangle is eliminated from its first column, and an upper one from its last.
#pragma once

#include "lapack/pivots.hpp"

namespace morse::lapack {

/// A = L D L' or U D U', where ' is the transpose or the adjoint. Returns LAPACK's info.
template <class T>
Index sytrf(Symmetry symmetry, Uplo uplo, const Matrix<T>& A, Pivot* ipiv);

/// Solves A X = B, given what sytrf left; X replaces B.
template <class T>
void sytrs(Symmetry symmetry, Uplo uplo, const ConstMatrix<T>& factors, const Pivot* ipiv,
           const Matrix<T>& B);

} // namespace morse::lapack
