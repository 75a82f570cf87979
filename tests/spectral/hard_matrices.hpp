// Matrices whose eigenvalues or singular values are hard to find. Each is rounded to the precision, and
// takes O(n^2) operations to make.
#pragma once

#include <array>

#include "support/dense.hpp"
#include "support/random.hpp"

namespace morse::test {

enum class Hard : unsigned char {
    Random,
    Clustered,      ///< Three groups of values, each a few units in the last place wide.
    Graded,         ///< Values that fall evenly from 1 to far below epsilon.
    GluedWilkinson, ///< Copies of Wilkinson's W21+, joined by sqrt(epsilon).
    RankDeficient,  ///< Two thirds of the values are zero.
    NearlyOverflowing,
    NearlyUnderflowing,
};

inline constexpr std::array hard_kinds{Hard::Random,
                                       Hard::Clustered,
                                       Hard::Graded,
                                       Hard::GluedWilkinson,
                                       Hard::RankDeficient,
                                       Hard::NearlyOverflowing,
                                       Hard::NearlyUnderflowing};

const char* name_of(Hard kind);

/// The main diagonal of a tridiagonal or bidiagonal matrix, and the one beside it.
struct Diagonals {
    std::vector<double> d;
    std::vector<double> e;
};

Diagonals hard_diagonals(Random& random, Precision precision, int n, Hard kind);
Dense tridiagonal(const Diagonals& diagonals);
Dense bidiagonal(const Diagonals& diagonals, char uplo);

/// Both triangles are filled in.
Dense hard_hermitian(Random& random, Precision precision, int n, Hard kind);
Dense hard_general(Random& random, Precision precision, int m, int n, Hard kind);

} // namespace morse::test
