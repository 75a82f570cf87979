// Bunch and Kaufman's rule for choosing a pivot, and LAPACK's record of the choice.
#pragma once

#include "lapack/pivots.hpp"

namespace morse::lapack::indefinite {

enum class Choice : unsigned char { Singular, Diagonal, OtherDiagonal, Block };

/// The largest element off the diagonal of the rival column, and its diagonal.
template <class R>
struct Rival {
    R largest;
    R diagonal;
};

/// Bunch and Kaufman's rule, from the sizes in the next column. examine_rival() looks at the column whose row
/// has the largest of them.
template <class R, class Examine>
MORSE_INLINE Choice choose_pivot(R diagonal, R largest, const Examine& examine_rival)
{
    constexpr auto alpha = static_cast<R>(0.6403882032022076); // (1 + sqrt(17)) / 8
    if ((diagonal == 0 && largest == 0) || std::isnan(diagonal)) {
        return Choice::Singular;
    }
    if (diagonal >= alpha * largest) {
        return Choice::Diagonal;
    }
    const Rival<R> rival = examine_rival();
    // The columns share an element, which rounding must not make smaller in the rival.
    const R rival_largest = std::max(largest, rival.largest);
    if (diagonal > 0 && diagonal >= alpha * largest * (largest / rival_largest)) {
        return Choice::Diagonal;
    }
    return rival.diagonal >= alpha * rival_largest ? Choice::OtherDiagonal : Choice::Block;
}

template <class T>
MORSE_INLINE T real_if(bool condition, T x)
{
    return condition ? T(std::real(x)) : x;
}

/// Writes the entries of ipiv for a pivot block in columns `first` and `last`, and notes the first failure.
MORSE_INLINE void record(Choice choice, Index first, Index last, Index target, Pivot* ipiv, Index& info)
{
    ipiv[first] = ipiv[last] = static_cast<Pivot>(choice == Choice::Block ? -target - 1 : target + 1);
    if (choice == Choice::Singular && info == 0) {
        info = first + 1;
    }
}

} // namespace morse::lapack::indefinite
