// Numberings that keep coupled unknowns close together.
#pragma once

#include "sparse/transform.hpp"

namespace morse::sparse {

/// Whether many rows' columns are unlike the next row's, or far from the diagonal. It looks at a sample of
/// the rows.
bool is_scattered(const Pattern& A);

/// The order in which a breadth-first search meets the rows, from one with the fewest neighbours.
Array<Column> breadth_first_order(const Pattern& A);

/// For a factorization with fill: that order reversed, on the pattern of A + A^T, with long rows last.
Array<Column> elimination_order(const Pattern& A, const Pattern& transposed);

} // namespace morse::sparse
