// The end of a reduction whose remaining block holds nothing but rounding errors.
//
// That of a matrix of equal elements shrinks at each step, and would take most of them in subnormal numbers.
#pragma once

#include "core/view.hpp"

namespace morse::spectral::nonsymmetric {

/// Whether each element is less than one rounding of what it `was`, or else is subnormal and as small beside
/// `size`. That spares the small elements of a graded matrix.
template <class T>
bool is_rounding_noise(const ConstMatrix<T>& A, const ConstMatrix<T>& was, Real<T> size)
{
    using Limits = std::numeric_limits<Real<T>>;
    constexpr Real<T> rounding = Limits::epsilon() / 2;
    const Real<T> floor = std::min(Limits::min(), rounding * size);
    // A few small elements might have come by exact exchanges, and take little time.
    if (A.rows < 4) {
        return false;
    }
    for (Index j = 0; j < A.cols; ++j) {
        for (Index i = 0; i < A.rows; ++i) {
            const Real<T> element = abs1(A(i, j));
            if (!std::isless(element, abs1(rounding * was(i, j))) && !std::islessequal(element, floor)) {
                return false;
            }
        }
    }
    return true;
}

} // namespace morse::spectral::nonsymmetric
