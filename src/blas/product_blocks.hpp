// The cache blocks of a product whose C is column-major.
#pragma once

#include "blas/product.hpp"

namespace morse::blas {

/// The length of the chains that each element is summed in. It is chosen for the whole product, before that
/// is shared out, and nothing else affects the rounding.
template <class T>
Index depth_block_for(const Product<T>& product);

/// On the calling thread alone.
template <class T>
void multiply_serially(const Product<T>& product, Index depth_block);

} // namespace morse::blas
