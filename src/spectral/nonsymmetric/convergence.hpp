// Where a Hessenberg matrix splits, and the shifts to try when it does not.
#pragma once

#include "spectral/nonsymmetric/diagonal_blocks.hpp"
#include "spectral/nonsymmetric/largest.hpp"

namespace morse::spectral::nonsymmetric {

/// Whether element (k, k - 1) may become zero, by the criterion of Ahues and Tisseur.
template <class T>
[[gnu::noinline]] bool is_negligible(const Matrix<T>& H, Span range, Index k, Real<T> floor)
{
    using R = Real<T>;
    const R below = abs1(H(k, k - 1));
    R nearby = abs1(H(k - 1, k - 1)) + abs1(H(k, k));
    if (nearby == 0) [[unlikely]] {
        nearby =
            (k - 2 >= range.first ? abs1(H(k - 1, k - 2)) : 0) + (k + 1 < range.end ? abs1(H(k + 1, k)) : 0);
    }
    if (below <= floor || !(below <= ulp<T> * nearby)) {
        return below <= floor;
    }
    const auto [off_small, off_large] = std::minmax({below, abs1(H(k - 1, k))});
    const auto [on_small, on_large] = std::minmax({abs1(H(k, k)), abs1(H(k - 1, k - 1) - H(k, k))});
    const R scale = 1 / (on_large + off_large);
    return off_small * (off_large * scale) <= std::max(floor, ulp<T> * on_small * (on_large * scale));
}

template <class T>
MORSE_INLINE Span split_off(const Matrix<T>& H, Span range, Real<T> floor)
{
    for (Index k = range.end - 1; k > range.first; --k) {
        const Real<T> nearby = abs1(H(k - 1, k - 1)) + abs1(H(k, k));
        const bool is_large = nearby > 0 && abs1(H(k, k - 1)) > ulp<T> * nearby + floor;
        if (!is_large && is_negligible(H, range, k, floor)) {
            H(k, k - 1) = 0;
            return {k, range.end};
        }
    }
    return range;
}

/// The last unreduced block of `range`, which is cut off from the rest. After many `stalls`, an element need
/// only be small beside the block's largest.
template <class T>
Span last_block(const Matrix<T>& H, Span range, Index stalls)
{
    const Span block = split_off(H, range, negligible_size<T>(H.cols));
    if (stalls <= 30) [[likely]] {
        return block;
    }
    const Real<T> size = largest_part<T>(H.block(block.first, block.first, block.size(), block.size()), 1);
    return split_off(H, block, std::max(negligible_size<T>(H.cols), ulp<T> * size));
}

/// Shifts near the diagonal element k, which break the symmetry of a stalled iteration.
template <class T>
Shifts<T> exceptional_shifts(const Matrix<T>& H, Index k, Index stalls)
{
    using R = Real<T>;
    const R size = abs1(H(k, k - 1)) + abs1(H(k - 1, k - 2));
    const T centre = H(k, k) + size * R(0.75) / static_cast<R>(1 + stalls / 16 % 3);
    return {centre, T(size * R(-0.4375)), T(size), centre};
}

} // namespace morse::spectral::nonsymmetric
