// Recursive factorizations: all of a small call, and the inside of a tile task. They need no memory.
#pragma once

#include "lapack/pivots.hpp"

namespace morse::lapack {

/// As tile::potrf.
template <class T>
Index potrf(const Matrix<T>& A);

/// As tile::getrf.
template <class T>
Index getrf(const Matrix<T>& A, Pivot* ipiv);

} // namespace morse::lapack
