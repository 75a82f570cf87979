// Recursive factorizations: all of a small call, and the inside of a tile task. They need no memory.
#pragma once

#include "lapack/pivots.hpp"

namespace morse::lapack {

/// Where the recursions cut n columns: about halfway, so that the leaves are whole.
constexpr Index left_half(Index n)
{
    return std::max<Index>(8, (n / 2 + 4) / 8 * 8);
}

/// As tile::potrf.
template <class T>
Index potrf(const Matrix<T>& A);

/// As tile::getrf.
template <class T>
Index getrf(const Matrix<T>& A, Pivot* ipiv);

} // namespace morse::lapack
