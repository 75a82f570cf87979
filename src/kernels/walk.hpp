// The loop over a contiguous run of elements, for sources in kernels/simd/.
#pragma once

#include <cstdint>

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Calls step(i, Whole or Part) for each pack of the elements [first, end).
template <class T, class Step>
MORSE_INLINE void walk(Index first, Index end, const Step& step)
{
    Index i = first;
    for (; i + lanes<T> <= end; i += lanes<T>) {
        step(i, Whole{});
    }
    if (i < end) {
        step(i, Part<T>(end - i));
    }
}

/// As walk, for steps that treat all lanes alike, with long runs cut where `array` is aligned.
template <class T, class Step>
MORSE_INLINE void walk_aligned(const T* array, Index count, const Step& step)
{
    Index head = 0;
    if (count >= 8 * lanes<T>) {
        head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(array) % sizeof(Vec<T>) / sizeof(T));
        step(0, Part<T>(head));
    }
    walk<T>(head, count, step);
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
