// The order in which threads take the steps of a bulge chase.
#pragma once

#include "runtime/crew.hpp"
#include "runtime/threads.hpp"

namespace morse::spectral {

/// Calls step(s, t) wherever s + 1 + t b < n: after step t - 1 of that sweep, and step t + 1 of the one
/// before. A step takes about so many nanoseconds.
///
/// The steps form parallelograms, whose part of the band stays in cache. A wave takes every second one along
/// the band, and each thread a stretch of those.
template <class Step>
void chase_bulges(Index n, Index b, double time, const Step& step)
{
    constexpr Index side = 4;
    const auto do_block = [&](Index group, Index block) {
        for (Index i = 0, s = group * side; i < side; ++i, ++s) {
            for (Index t = std::max<Index>(block * side - i, 0);
                 t < (block + 1) * side - i && s + 1 + t * b < n; ++t) {
                step(s, t);
            }
        }
    };
    const Index groups = ceil_div(n - 1, side);
    const auto blocks_of = [&](Index group) {
        return ceil_div(ceil_div(n - 1 - group * side, b) + side - 1, side);
    };
    const auto threads = std::min<Index>(
        runtime::threads_for(time * static_cast<double>(n * ceil_div(n, b)) / 8), ceil_div(blocks_of(0), 4));
    runtime::Crew::run(static_cast<int>(threads), [&](const runtime::Crew& crew) {
        for (Index wave = 0, first = 0; first < groups; ++wave) {
            const Index count = std::min(groups, wave / 2 + 1) - first;
            const auto pieces = static_cast<int>(std::clamp<Index>(count, 1, crew.size()));
            crew.sum(pieces, [=, &do_block](int piece) {
                const runtime::Range mine = runtime::share(count, 1, pieces, piece);
                for (Index group = first + mine.first; group < first + mine.first + mine.count; ++group) {
                    do_block(group, wave - 2 * group);
                }
                return 0;
            });
            while (first < groups && wave - 2 * first + 1 >= blocks_of(first)) {
                ++first;
            }
        }
    });
}

} // namespace morse::spectral
