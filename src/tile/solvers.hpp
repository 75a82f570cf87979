// The factorizations and solves that interfaces call. Each chooses its path by size.
#pragma once

#include "core/view.hpp"
#include "lapack/pivots.hpp"

namespace morse::tile {

/// A = L L^H in the lower triangle. For the upper one, pass the transposed view.
/// Returns 0, or the order of the first leading minor that is not positive definite.
template <class T>
Index potrf(const Matrix<T>& A);

/// Solves L L^H X = B. For an upper factor, pass its adjoint view.
template <class T>
void potrs(const ConstMatrix<T>& L, const Matrix<T>& B);

/// P A = L U of a column-major matrix, with min(m, n) pivots.
/// Returns 0, or the 1-based index of the first pivot that is exactly zero.
template <class T>
Index getrf(const Matrix<T>& A, lapack::Pivot* ipiv);

/// As getrf, for a row-major square. Pivoting needs contiguous columns, so it is transposed where it lies.
template <class T>
Index getrf_row_major(const Matrix<T>& A, lapack::Pivot* ipiv);

enum class Op : unsigned char { None, Transpose, Adjoint };

/// Solves op(A) X = B from getrf's factors.
template <class T>
void getrs(Op op, const ConstMatrix<T>& LU, const lapack::Pivot* ipiv, const Matrix<T>& B);

} // namespace morse::tile
