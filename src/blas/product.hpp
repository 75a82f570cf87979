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

/// Roughly the nanoseconds that one core takes for so many multiply-adds at full speed.
template <class T>
constexpr double product_time(double multiply_adds)
{
    return multiply_adds * flops_per_product<T> * sizeof(Real<T>) / 800;
}

/// Rows of a packed left factor of this depth that stay in the level 2 cache.
template <class T>
Index cached_rows(Index depth);

/// A product with at most narrow_size columns or rows, and a factor of at least streamed_elements, is bound
/// by reading that factor. It is summed in another order than a wider one.
inline constexpr Index narrow_size = 32;
inline constexpr Index streamed_elements = 1 << 18;

/// Up to this depth, an element is rounded alike in products of every size and on every path.
inline constexpr Index small_depth = 132;

/// Any product, on as many threads as pay.
template <class T>
void multiply(const Product<T>& product);

/// C = alpha A B + beta C by the shortest route, if it is too small for cache blocks or threads.
/// It rounds as multiply() does. No size is 0.
template <class T>
bool multiply_if_small(T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C,
                       const kernels::Shape& shape);

} // namespace morse::blas
