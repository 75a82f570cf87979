// The cache blocks of a product whose C is column-major, and the ways to work through them.
#pragma once

#include "blas/product.hpp"

namespace morse::blas {

/// The length of the chains that each element is summed in. It is chosen for the whole product, before that
/// is shared out, and nothing else affects the rounding.
template <class T>
Index depth_block_for(const Product<T>& product);

/// The size of equal blocks, in whole units, of which none is larger than about `most`.
inline Index even_block(Index size, Index most, Index unit)
{
    const Index blocks = size <= most ? 1 : ceil_div(size, std::max(most / unit, Index{1}) * unit);
    return round_up(ceil_div(size, blocks), unit);
}

/// Columns of a packed right factor of this depth that stay in the last-level cache.
template <class T>
Index cached_cols(Index depth)
{
    return (Index{6} << 20) / Index{sizeof(T)} / depth;
}

/// On the calling thread alone.
template <class T>
void multiply_serially(const Product<T>& product, Index depth_block);

/// As multiply_serially, for one depth block whose right factor is packed already.
template <class T>
void multiply_by_packed(const Product<T>& product, const kernels::Factor<T>& B);

/// As tasks that share each packed panel of B. Returns false, having done nothing, if memory is refused.
template <class T>
bool multiply_with_shared_panels(const Product<T>& product, Index depth_block, int threads);

} // namespace morse::blas
