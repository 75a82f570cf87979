// Products by the definition, on one thread and with no memory of their own.
#pragma once

#include "core/bit_view.hpp"

namespace morse::bits {

/// Adds a row of B to C for each one in A, which has about `ones_per_word` of them.
void add_rows(const Product& product, double ones_per_word);

/// C = A Bt^T, where the bits past Bt's last column are zeros.
void multiply_by_dots(Algebra algebra, const In& A, const In& Bt, const Out& C);

} // namespace morse::bits
