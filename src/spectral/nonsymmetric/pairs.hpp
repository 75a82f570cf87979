// Conjugate pairs of a real matrix's eigenvalues, near underflow.
#pragma once

#include "core/view.hpp"

namespace morse::spectral::nonsymmetric {

/// Only the imaginary parts tell a caller how vectors are stored. So where the Schur form S has a pair whose
/// parts have underflowed, they become the least numbers that are not zero.
template <class R>
void keep_pairs(const Matrix<const R>& S, const Vector<R>& im)
{
    for (Index k = 1; k < S.cols; ++k) {
        if (S(k, k - 1) != 0 && (im[k - 1] == 0 || im[k] == 0)) [[unlikely]] {
            // The caller may have subnormal numbers read as zero.
            const volatile R subnormal = std::numeric_limits<R>::denorm_min();
            const R least = subnormal > 0 ? subnormal : std::numeric_limits<R>::min();
            im[k - 1] = im[k - 1] > 0 ? im[k - 1] : least;
            im[k] = im[k] < 0 ? im[k] : -least;
        }
    }
}

} // namespace morse::spectral::nonsymmetric
