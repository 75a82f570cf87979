// Groups strongly coupled unknowns, and forms the matrix of the groups.
#pragma once

#include <vector>

#include "sparse/pieces.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {

/// No aggregate crosses from one block of rows to another.
struct Aggregates {
    Blocks blocks;
    std::vector<Index> block_starts; ///< Each block's first aggregate, and their count.
    /// -1 for a row that the smoother solves by itself. Padded with that to whole slices.
    Array<Column> of_row;
    Array<Column> first_rows;
    Array<Column> next_row; ///< In the same aggregate, or -1.
    float skew = 0;         ///< From 0 for diffusion to 1 for convection.

    Index count() const { return block_starts.back(); }
    Span of_block(Index block) const { return {block_starts[block], block_starts[block + 1]}; }
};

/// Joins rows in pairs, and those in pairs again, wherever the smoother can cope with the error inside the
/// union (Notay, SIAM J. Sci. Comput. 34, 2012). `scale` brings A's entries into single precision's range.
template <class T>
Aggregates aggregate(const Csr<T>& A, bool hermitian, double scale);

/// P^T A P, where column j of P is 1 on aggregate j. Its diagonal has no zero.
template <class T>
Csr<T> coarse_matrix(const Csr<T>& A, const Aggregates& aggregates);

} // namespace morse::sparse
