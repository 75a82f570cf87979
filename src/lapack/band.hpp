// Factorizations and solves in band storage.
#pragma once

#include "core/compact_view.hpp"
#include "lapack/pivots.hpp"

namespace morse::lapack {

/// A = L L^H for a lower band. For an upper one, pass the transposed view.
/// Returns 0, or the order of the first leading minor that is not positive definite.
template <class T>
Index pbtrf(const Band<T>& A);

/// Solves L L^H X = B for a column-major B. For an upper factor, pass its adjoint view.
template <class T>
void pbtrs(const ConstBand<T>& L, const Matrix<T>& B);

/// pbtrf and then, if that succeeds, pbtrs. A is viewed as for pbtrf.
template <class T>
Index pbsv(const Band<T>& A, const Matrix<T>& B);

/// LU with partial pivoting of a column-major band, whose top `A.below` diagonals are room for fill-in.
/// Returns 0, or the 1-based index of the first pivot that is exactly zero.
template <class T>
Index gbtrf(const Band<T>& A, Pivot* ipiv);

/// Solves A X = B from gbtrf's factors. For the transposed system, pass their transposed or adjoint view.
template <class T>
void gbtrs(const ConstBand<T>& LU, const Pivot* ipiv, const Matrix<T>& B);

/// gbtrf and then, unless a pivot is zero, gbtrs.
template <class T>
Index gbsv(const Band<T>& A, Pivot* ipiv, const Matrix<T>& B);

} // namespace morse::lapack
