// The orders at which the nonsymmetric eigenproblem changes method, and its block sizes.
// None depends on the thread count, or on which results are wanted.
#pragma once

#include "core/scalar.hpp"
#include "core/settings.hpp"

namespace morse::spectral::nonsymmetric {

/// `usual`, unless this fraction of MORSE_TILE_SIZE is less.
inline Index block_size(Index usual, Index divisor = 1, Index least = 2)
{
    const Index tile = settings().tile_size;
    return tile == 0 ? usual : std::clamp(tile / divisor, least, usual);
}

/// A matrix's size, in level 2 caches.
template <class T>
double caches_filled(Index order)
{
    return static_cast<double>(order * order * Index{sizeof(T)}) / static_cast<double>(settings().l2_cache);
}

/// Whether a matrix is reduced to Hessenberg form without blocks.
template <class T>
bool is_unblocked(Index order)
{
    return order <= block_size(512) &&
           (order <= 128 || caches_filled<T>(order) <= (is_complex<T> ? 0.85 : 1.1));
}

/// The largest order whose bulges are chased one at a time, without aggressive deflation.
inline Index largest_plain()
{
    return block_size(90, 1, 8);
}

/// The order of the deflation window at the end of a larger block.
inline Index window_order(Index block)
{
    const auto order = static_cast<Index>(std::sqrt(static_cast<double>(block)) * 1.7) + block / 48;
    return std::min({order, block / 2, Index{300}});
}

/// Bulges in a sweep, at most.
inline Index sweep_bulges(Index window)
{
    return std::max<Index>(window * 5 / 12, 1);
}

/// Memory is handed out in whole cache lines.
inline Index in_lines(Index elements)
{
    return round_up(elements, 16);
}

} // namespace morse::spectral::nonsymmetric
