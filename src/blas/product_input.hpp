// A factor of a product before packing: a general matrix, or a block of a symmetric one.
#pragma once

#include "kernels/level3.hpp"

namespace morse::blas {

/// Rows x depth. When only a triangle is `stored`, the rest is the mirror image that `symmetry` gives.
template <class T>
struct ProductInput {
    Matrix<const T> matrix;
    kernels::Shape stored = {};
    Symmetry symmetry = Symmetry::Symmetric;

    ProductInput block(Index i, Index p, Index rows, Index depth) const
    {
        return {matrix.block(i, p, rows, depth), stored.from(i, p), symmetry};
    }
};

template <class T>
void pack(const ProductInput<T>& input, const kernels::Slivers<T>& packed);

} // namespace morse::blas
