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
    /// The same without rows that have nothing else, such as those of the identity for a boundary.
    bool couples_one_sign = false;
    double least_diagonal = 0; ///< Of those that are not zero.
    double largest_diagonal = 0;
    /// The largest sum of a row's other magnitudes, over its diagonal's.
    double worst_dominance = 0;
    /// The mean share of those sums that does not oppose the diagonal, as all does in diffusion.
    double unopposed_share = 0;
    /// The mean of a row's sum over the sum of its magnitudes. Differential operators have it near 0.
    double imbalance = 0;
    /// The mean product of a row's sums left and right of the diagonal, each over it: 1/4 for diffusion, and
    /// near 0 if the numbering follows a strong flow.
    double two_way = 0;
    /// The rows over the mean half bandwidth: the steps across a grid.
    double depth = 0;
};

template <class T>
Survey survey_of(const Csr<T>& A);

} // namespace morse::sparse
