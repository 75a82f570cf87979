// The reduction to Hessenberg form, in LAPACK's format. Matrices are square and column-major.
#pragma once

#include "kernels/level2.hpp"

namespace morse::spectral::nonsymmetric {

using kernels::Span;

/// The elements of memory that gehrd needs.
template <class T>
Index gehrd_size(Index order);

/// A = Q H Q^H, where A is already triangular outside the rows and columns `active`.
/// `tau` has an element for each column but the last.
template <class T>
void gehrd(const Matrix<T>& A, Span active, T* tau, T* memory);

/// Forms that Q from what gehrd has left in A. Q may be A itself.
template <class T>
void orghr(const ConstMatrix<T>& A, Span active, const T* tau, const Matrix<T>& Q);

} // namespace morse::spectral::nonsymmetric
