// The oracle for Bunch and Kaufman's method: the matrix that sytrf's output stands for.
#pragma once

#include "support/operand.hpp"

namespace morse::test {

struct IndefiniteFactors {
    char uplo;
    char trans; ///< 'T' if the matrix is symmetric, and 'C' if it is Hermitian.
    Dense factors;
    std::vector<int> pivots;

    /// Whether the pivots come in LAPACK's pairs, and each names a row that was still left.
    bool are_well_formed() const;

    /// L D L' X, or U D U' X.
    Dense times(Dense X) const;
};

} // namespace morse::test
