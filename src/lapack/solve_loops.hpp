// What the band and tridiagonal solves share.
#pragma once

#include "core/view.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {

/// Calls body(group) for nearly equal groups of at most `most` columns of B, on the threads that a solve
/// with so many diagonals repays. The groups do not depend on the threads.
template <class T, class Body>
void for_each_column_group(const Matrix<T>& B, Index most, Index diagonals, const Body& body)
{
    if (B.empty()) {
        return;
    }
    if (B.cols <= most) {
        body(B);
        return;
    }
    const Index groups = ceil_div(B.cols, most);
    const double time = static_cast<double>(B.rows * B.cols * parts<T>) *
                        (1 + static_cast<double>(diagonals) / 16 + (most == 1 ? 4 : 0));
    runtime::parallel_for(groups, runtime::threads_for(time), [&](Index group) {
        const auto [first, count] = runtime::share(B.cols, 1, groups, group);
        body(B.col_range(first, count));
    });
}

/// x / d, with the division off the chain that x is on wherever that is safe.
template <class T>
MORSE_INLINE T quotient(T x, T d)
{
    if (has_safe_reciprocal(d)) [[likely]] {
        return x * reciprocal(d);
    }
    return divide(x, d);
}

} // namespace morse::lapack
