// Winograd's form of Strassen's method, which is exact over GF(2).
#pragma once

#include "bits/bits.hpp"

namespace morse::bits {

/// The largest of the seven products that stand for one, which has no triangle and no size below 65.
Product first_quarter(const Product& product);

/// Forms the seven by `method`. False, with nothing done, if it needs more words or they are refused.
bool multiply_by_strassen(const Product& product, Method method, Index spare_words);

} // namespace morse::bits
