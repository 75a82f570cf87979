// The way from a level 1 call to its kernel, which for a short vector is one jump.
#pragma once

#include "kernels/table.hpp"

namespace morse::blas::detail {

/// No vector this short is worth threads, or is summed in several chunks.
inline constexpr std::size_t longest_direct = 4096;

/// Functions that look like the kernels, but take any n, fill the table, and share long vectors among
/// threads.
template <class T>
struct Level1Drivers {
    static const kernels::ElementwiseKernels<T> elementwise;
    static const kernels::ReductionKernels<T> reduction;
};

extern template struct Level1Drivers<float>;
extern template struct Level1Drivers<double>;
extern template struct Level1Drivers<ComplexFloat>;
extern template struct Level1Drivers<ComplexDouble>;

inline bool is_direct(Index n)
{
    const bool filled = kernels::detail::tables_filled.load(std::memory_order_acquire);
    return __builtin_expect(static_cast<long>(filled && static_cast<std::size_t>(n - 1) < longest_direct),
                            1) != 0;
}

template <class T>
const kernels::ElementwiseKernels<T>& elementwise(Index n)
{
    return is_direct(n) ? kernels::detail::table<T>.elementwise : Level1Drivers<T>::elementwise;
}

template <class T>
const kernels::ReductionKernels<T>& reduction(Index n)
{
    return is_direct(n) ? kernels::detail::table<T>.reduction : Level1Drivers<T>::reduction;
}

/// What one core needs to pass over this many elements in its cache. Only the choice of threads depends on
/// it.
template <class T>
double streaming_time(Index elements)
{
    constexpr double bytes_per_nanosecond = 60;
    return static_cast<double>(elements) * (sizeof(T) / bytes_per_nanosecond);
}

} // namespace morse::blas::detail
