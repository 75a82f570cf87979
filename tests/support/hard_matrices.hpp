// Square matrices that are graded, nearly singular or badly scaled.
#pragma once

#include <array>

#include "support/trial.hpp"

namespace morse::test {

inline Dense rounded(Trial& trial, const Dense& A)
{
    return trial.place(A, Role::Input).values();
}

enum class Trouble : unsigned char { GradedRows, GradedColumns, GradedSpectrum, NearlySingular, Tiny, Huge };

inline constexpr std::array troubles{Trouble::GradedRows,     Trouble::GradedColumns, Trouble::GradedSpectrum,
                                     Trouble::NearlySingular, Trouble::Tiny,          Trouble::Huge};

inline Dense troubled(Trial& trial, int n, Trouble trouble)
{
    const double small = 64 * trial.precision().epsilon();
    Dense A = trial.matrix(n, n, {}, Data::Fractions);
    Dense D(n, n, {0, 0});
    for (int i = 0; i < n; ++i) {
        D(i, i) = trouble != Trouble::NearlySingular ? std::pow(small, 1.0 * i / n) : (i == 0 ? small : 1);
    }
    switch (trouble) {
    case Trouble::GradedRows:
        return product(D, A);
    case Trouble::GradedColumns:
        return product(A, D);
    case Trouble::Tiny:
    case Trouble::Huge:
        return scaled(trouble == Trouble::Tiny ? 0x1p-70 : 0x1p70, A);
    default:
        return product(A, product(D, trial.matrix(n, n, {}, Data::Fractions)));
    }
}

} // namespace morse::test
