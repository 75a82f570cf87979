// Operations on matrices of bits. An output overlaps no input, unless it says so. None fails for lack of
// memory.
#pragma once

#include "core/bit_view.hpp"

namespace morse::bits {

enum class Method : unsigned char {
    Fastest,
    FastestWithoutGfni,
    Cubic,
    Dots,
    FourRussians,
    Gfni,
    GfniInSeven
};

bool has_gfni();

inline Index words_of(const Product& product)
{
    return product.A.rows * product.A.words() + (product.B.rows + product.C.rows) * product.C.words();
}

/// Dots needs a product that does not add and has no triangle. Gfni needs GF(2) and has_gfni(), and
/// GfniInSeven no triangle besides. All threads together take at most `spare_words` of memory, unless one
/// needs more.
void multiply(const Product& product, Method method, Index spare_words);

inline void multiply(const Product& product, Method method = Method::Fastest)
{
    multiply(product, method, words_of(product));
}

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
