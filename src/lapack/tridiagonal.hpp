// Tridiagonal systems. Right-hand sides are column-major, and each Index returned is LAPACK's info.
#pragma once

#include "core/view.hpp"

namespace morse::lapack {

/// Solves by LU with partial pivoting. The diagonals of U replace d, du and dl, in that order.
template <class T>
Index gtsv(T* dl, T* d, T* du, const Matrix<T>& B);

/// A = L D L^H, where e is the diagonal under d.
template <class T>
Index pttrf(Index n, Real<T>* d, T* e);

/// Solves with pttrf's factors. `uplo` says on which side of the diagonal e lies.
template <class T>
void pttrs(Uplo uplo, const Real<T>* d, const T* e, const Matrix<T>& B);

/// pttrf and then, if that succeeds, pttrs.
template <class T>
Index ptsv(Real<T>* d, T* e, const Matrix<T>& B);

} // namespace morse::lapack
