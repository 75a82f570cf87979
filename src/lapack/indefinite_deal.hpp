// Which thread has which rows in the Bunch-Kaufman factorization.
#pragma once

#include "kernels/level2.hpp"

namespace morse::lapack::indefinite {

/// The rows that are left, dealt out in chunks of whole slivers, back and forth to even out a triangle.
/// A thread also updates the columns with its rows' numbers, so the scattered part of a rival is in its
/// cache.
struct Deal {
    kernels::Span rows;
    Index chunk;
    int pieces;

    int owner(Index i) const
    {
        const auto turn = static_cast<int>(i / chunk % (2 * pieces));
        return std::min(turn, 2 * pieces - 1 - turn);
    }

    template <class Visit>
    MORSE_INLINE void for_each_run(int piece, const Visit& visit) const
    {
        const Index round = 2 * pieces * chunk;
        const auto visit_part = [&](Index first, Index end) {
            if (const kernels::Span some = rows.within({first, end}); !some.empty()) {
                visit(some);
            }
        };
        for (Index turn = piece + 1 == pieces ? round / 2 : 0; turn < rows.end + round; turn += round) {
            if (piece == 0 || piece + 1 == pieces) {
                visit_part(turn - chunk, turn + chunk);
            } else {
                visit_part(turn - (piece + 1) * chunk, turn - piece * chunk);
                visit_part(turn + piece * chunk, turn + (piece + 1) * chunk);
            }
        }
    }
};

} // namespace morse::lapack::indefinite
