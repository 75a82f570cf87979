// Row interchanges in LAPACK's format.
#pragma once

#include <cstdint>

#include "core/view.hpp"

namespace morse::lapack {

/// A 1-based row number.
using Pivot = std::int32_t;

enum class Direction : unsigned char { Forward, Backward };

/// Swaps rows `first + i` and `pivots[i] - 1` of A for each i, in rising or falling order of i.
/// A.rows is not used, since LAPACK's laswp is not told it.
template <class T>
void laswp(const Matrix<T>& A, Index first, const Vector<const Pivot>& pivots, Direction direction);

} // namespace morse::lapack
