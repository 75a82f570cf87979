// Scalings and row orders that make a matrix fit for an incomplete factorization.
#pragma once

#include "sparse/transform.hpp"

namespace morse::sparse {

/// Entry (i, j) is to be multiplied by rows[i] columns[j].
struct Scaling {
    Array<double> rows;
    Array<double> columns;
};

/// Brings each row's and column's largest magnitude near 1. Symmetric magnitudes get a symmetric scaling.
Scaling equilibrate(const Pattern& A, const Array<double>& magnitudes);

struct Matching {
    Array<Column> row_of_column;
    /// Makes the matched entries 1, and none larger.
    Scaling scaling;
};

/// The rows that give the diagonal the largest product (Duff and Koster, SIAM J. Matrix Anal. Appl. 22,
/// 2001). Throws a Failure if every order leaves a zero there.
Matching match(const Pattern& A, const Array<double>& magnitudes);

} // namespace morse::sparse
