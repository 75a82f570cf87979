// Operations on matrices of bits. An output overlaps no input, unless it says so. None fails for lack of
// memory.
#pragma once

#include "core/bit_view.hpp"

namespace morse::bits {

enum class Method : unsigned char { Fastest, FastestWithoutGfni, Cubic, Dots, FourRussians, Gfni };

bool has_gfni();

/// Dots needs a product that does not add and has no triangle, and Gfni needs GF(2) and has_gfni().
void multiply(const Product& product, Method method = Method::Fastest);

/// C = A logic B. C may be either. What the logic does not use is not read.
void combine(Logic logic, const In& A, const In& B, const Out& C);

inline void copy(const In& A, const Out& B)
{
    combine(Logic::Copy, A, A, B);
}

inline void zero(const Out& A)
{
    combine(Logic::Zero, A.in(), A.in(), A);
}

void transpose(const In& A, const Out& B);

/// The first set element of the diagonal, or -1.
Index find_on_diagonal(const In& A);

/// Sets (i, j) wherever a path of one or more edges leads from i to j.
void close(const Out& A);

} // namespace morse::bits
