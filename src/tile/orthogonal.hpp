// The orthogonal factorization that interfaces call, and its Q written out. Each chooses its path by size.
#pragma once

#include "lapack/qr.hpp"

namespace morse::tile {

/// A = Q R of a matrix that is not empty, with min(m, n) elements in `tau`. `routine` names it in the log.
template <class T>
void geqrf(const char* routine, const Matrix<T>& A, T* tau);

/// Replaces A by the leading columns of Q, whose vectors are the leading columns of A.
template <class T>
void orgqr(const lapack::Orthogonal<T>& Q, const Matrix<T>& A);

} // namespace morse::tile
