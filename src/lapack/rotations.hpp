// Sequences of plane rotations.
#pragma once

#include "core/view.hpp"
#include "lapack/pivots.hpp"

namespace morse::lapack {

/// The columns that rotation t turns: (t, t + 1), (0, t + 1) or (t, last).
enum class Planes : unsigned char { Adjacent, WithFirst, WithLast };

/// Applies A.cols - 1 rotations (x, y) = (c x + s y, c y - s x) to the columns of A, in rising or falling
/// order. For rows, pass the transposed view.
template <class T>
void lasr(Planes planes, Direction direction, const Real<T>* c, const Real<T>* s, const Matrix<T>& A);

} // namespace morse::lapack
