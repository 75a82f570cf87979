// What the merges of divide and conquer share: the update of a block diagonal basis.
#pragma once

#include "spectral/merge_room.hpp"
#include "spectral/secular.hpp"

namespace morse::spectral {

/// The rows in which a column of the basis is not zero.
enum class Support : unsigned char { Top = 1, Bottom = 2, Both = 3 };

/// The vectors of two solved halves, as the columns of a column-major Q. Its zeros are written out.
template <class R>
struct Basis {
    Matrix<R> Q;
    Index top_rows;
    Support* support; ///< Of each column.
    MergeRoom<R> room;

    /// (column i, column j) = (c i + s j, c j - s i).
    void rotate(Index i, Index j, R c, R s) const;
};

/// Deflation leaves k of n columns. Their successors will take the first k places, so this calls
/// move(from, to) for each deflated column that is in the way. `is_kept` has n elements.
template <class Move>
void for_each_displaced(const bool* is_kept, Index k, const Move& move)
{
    for (Index from = 0, to = k; from < k; ++from) {
        if (!is_kept[from]) {
            while (!is_kept[to]) {
                ++to;
            }
            move(from, to++);
        }
    }
}

/// Columns [first, first + count) of Q become the vectors of those roots, in the basis of the columns
/// `kept`, of which there is one for each pole. Deflated columns move as for_each_displaced() says.
/// Returns false, with Q unchanged, if memory is refused.
template <class R>
bool update_basis(const Basis<R>& basis, const Secular<R>& equation, const Index* kept, const bool* is_kept,
                  Index first, Index count, bool left = false);

} // namespace morse::spectral
