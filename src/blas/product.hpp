// The one matrix product behind all of level 3: cache blocking, packing and threads.
#pragma once

#include "blas/product_input.hpp"

namespace morse::blas {

/// C = alpha A B^T + beta C, for the elements of C in `shape`. No size is 0.
template <class T>
struct Product {
    T alpha;
    ProductInput<T> A;
    ProductInput<T> B;
    T beta;
    Matrix<T> C;
    kernels::Shape shape = {};

    Index depth() const { return A.matrix.cols; }
    Product transposed() const { return {alpha, B, A, beta, C.transposed(), shape.transposed()}; }

    Product block(Index i, Index j, Index rows, Index cols) const
    {
        return {alpha, A.block(i, 0, rows, depth()), B.block(j, 0, cols, depth()),
                beta,  C.block(i, j, rows, cols),    shape.from(i, j)};
    }

    Product depth_range(Index first, Index count) const
    {
        return {alpha, A.block(0, first, C.rows, count), B.block(0, first, C.cols, count), beta, C, shape};
    }
};

template <class T>
void multiply(const Product<T>& product);

/// On the calling thread alone, for a column-major C. The order of summation depends only on the depth.
template <class T>
void multiply_serially(const Product<T>& product);

/// Rows of a packed left factor of this depth that stay in the level 2 cache.
template <class T>
Index cached_rows(Index depth);

/// Roughly the nanoseconds that one core takes for so many multiply-adds at full speed.
template <class T>
double product_time(double multiply_adds)
{
    return multiply_adds * flops_per_product<T> * sizeof(Real<T>) / 800;
}

} // namespace morse::blas
