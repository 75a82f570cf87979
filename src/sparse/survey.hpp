// What one pass over a square matrix tells about it.
#pragma once

#include "sparse/csr.hpp"

namespace morse::sparse {

struct Survey {
    Index rows = 0;
    Index nonzeros = 0;
    /// Up to rounding, by a checksum.
    bool hermitian = false;
    Index zero_diagonals = 0;
    /// The diagonal's real parts are all positive, or all negative.
    bool has_one_sign = false;
    bool is_positive = false;
    double least_diagonal = 0; ///< Of those that are not zero.
    double largest_diagonal = 0;
    /// The largest sum of a row's other magnitudes, over its diagonal's.
    double worst_dominance = 0;
    /// The mean share of those sums that does not oppose the diagonal, as all does in diffusion.
    double unopposed_share = 0;
    /// Roughly, the symmetric Gauss-Seidel sweeps that carry a disturbance from the first row to the last.
    /// They are few if the grid is short, or the numbering follows a strong flow.
    double sweeps_to_cross = 0;
};

template <class T>
Survey survey_of(const Csr<T>& A);

} // namespace morse::sparse
