// Scaling by a quotient that may itself overflow or underflow.
#pragma once

#include "blas/matrix_copy.hpp"

namespace morse::lapack {

/// A = (to / from) A, in as many safe steps as that takes. Neither is NaN, and `from` is not 0.
template <class T>
void lascl(Real<T> from, Real<T> to, const Band<T>& A)
{
    using R = Real<T>;
    constexpr R small = std::numeric_limits<R>::min();
    const auto scale = [&](R factor) {
        if (factor != 1) {
            blas::copy_band<T>(factor, A, A.matrix);
        }
    };
    if (!std::isinf(from) && (to == 0 || std::isinf(to))) {
        scale(to);
        return;
    }
    // The first test of each loop saves ordinary numbers a slow subnormal product.
    while (std::abs(from) > 1 && !std::isinf(from) && std::abs(from) * small > std::abs(to)) {
        scale(small);
        from *= small;
    }
    while (std::abs(to) > 1 && !std::isinf(to) && std::abs(to) * small > std::abs(from)) {
        scale(1 / small);
        to *= small;
    }
    scale(to / from);
}

} // namespace morse::lapack
