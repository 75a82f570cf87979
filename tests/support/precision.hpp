// The four precisions as run-time values, so that one compiled test serves them all.
#pragma once

#include <array>
#include <complex>
#include <limits>
#include <string>

namespace morse::test {

/// Holds an element of any precision exactly.
using Value = std::complex<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Precision {
    char letter;

    bool is_complex() const { return letter == 'c' || letter == 'z'; }
    bool is_single() const { return letter == 's' || letter == 'c'; }
    int real_bytes() const { return is_single() ? 4 : 8; }
    int bytes() const { return is_complex() ? 2 * real_bytes() : real_bytes(); }
    double epsilon() const { return is_single() ? 0x1p-23 : 0x1p-52; }
    double smallest_normal() const { return is_single() ? 0x1p-126 : 0x1p-1022; }

    /// A routine's name: '?' stands for this precision's letter, and '#' for that of its real part.
    std::string spell(std::string pattern) const
    {
        for (char& c : pattern) {
            if (c == '?') {
                c = letter;
            } else if (c == '#') {
                c = is_single() ? 's' : 'd';
            }
        }
        return pattern;
    }
};

inline constexpr std::array<Precision, 4> precisions{{{'s'}, {'d'}, {'c'}, {'z'}}};

/// Both the reciprocal of the first and the square of the second overflow.
inline std::array<double, 2> extreme_scales(Precision precision)
{
    return {precision.smallest_normal() / 256, 0x1p-20 / precision.smallest_normal()};
}

} // namespace morse::test
