// How many threads a call gets, and loops that run on them.
#pragma once

#include "core/scalar.hpp"

namespace morse::runtime {

/// The most threads that a call made from here could use: 1 inside a parallel region, ours or the host's.
int available_threads();

namespace detail {
/// Less work than this per thread, in nanoseconds, does not repay a fork and a join.
inline constexpr double least_share = 2000;
int threads_for_large(double nanoseconds);
void parallel_for(Index count, int threads, void (*body)(const void*, Index), const void* context);
} // namespace detail

/// The threads worth using for a job that takes one core about this long.
/// Results must not depend on the answer, which varies from call to call.
inline int threads_for(double nanoseconds)
{
    return nanoseconds < 2 * detail::least_share ? 1 : detail::threads_for_large(nanoseconds);
}

/// Calls body(i) once for each i in [0, count), on at most `threads` threads. Thread t starts with i = t,
/// so that repeated calls find their data in its cache; the rest go to whichever thread is free.
template <class Body>
void parallel_for(Index count, int threads, const Body& body)
{
    if (threads <= 1 || count <= 1) {
        for (Index i = 0; i < count; ++i) {
            body(i);
        }
        return;
    }
    detail::parallel_for(
        count, threads, [](const void* context, Index i) { (*static_cast<const Body*>(context))(i); }, &body);
}

struct Range {
    Index first;
    Index count;
};

/// Piece `i` of [0, size) cut into `pieces` nearly equal ones, at multiples of `unit`.
inline Range share(Index size, Index unit, Index pieces, Index i)
{
    const Index units = ceil_div(size, unit);
    const Index first = std::min(size, units * i / pieces * unit);
    return {first, std::min(size, units * (i + 1) / pieces * unit) - first};
}

} // namespace morse::runtime
