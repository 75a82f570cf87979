// Matrix Market files. Everything here throws Failure, or FileError.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "morse_market.h"

namespace morse::market {

using Matrix = morse_market_matrix;

struct Failure {
    int status;
    std::int64_t line;
    char cause[300];
};

[[noreturn]] __attribute__((format(printf, 3, 4))) void fail(int status, std::int64_t line,
                                                             const char* format, ...);

/// The banner's words, in the order of their constants.
inline constexpr std::array format_names{"coordinate", "array"};
inline constexpr std::array field_names{"real", "complex", "integer", "pattern"};
inline constexpr std::array symmetry_names{"general", "symmetric", "skew-symmetric", "hermitian"};

inline constexpr std::int64_t most_rows = INT32_MAX;

inline int doubles_per_value(const Matrix& matrix)
{
    return matrix.field == MORSE_MARKET_COMPLEX ? 2 : 1;
}

/// The first row of a column that a file holds.
inline std::int64_t first_stored_row(int symmetry, std::int64_t column)
{
    if (symmetry == MORSE_MARKET_GENERAL) {
        return 0;
    }
    return symmetry == MORSE_MARKET_SKEW_SYMMETRIC ? column + 1 : column;
}

/// Whether an element may be its own mirror image.
inline bool fits_diagonal(int symmetry, double real, double imaginary)
{
    if (symmetry == MORSE_MARKET_SKEW_SYMMETRIC) {
        return real == 0 && imaginary == 0;
    }
    return symmetry != MORSE_MARKET_HERMITIAN || imaginary == 0;
}

/// These fill a matrix that starts as zeros. Its arrays are from malloc, and the caller's even after a
/// failure.
void parse(std::string_view text, int format, Matrix& matrix);
void read(const char* path, int format, Matrix& matrix);

void write(const char* path, const Matrix& matrix);

} // namespace morse::market
