// Small products go straight to the kernel. Views are read field by field here: copying one that the caller
// has just written stalls the processor for about as long as a 4 x 4 product takes.
#include "blas/product.hpp"

#include "core/scratch.hpp"
#include "kernels/table.hpp"

namespace morse::blas {
namespace {

/// For a column-major C, with B^T as the right factor.
template <class T>
MORSE_INLINE void run_kernel(T alpha, const kernels::Factor<T>& A, const Matrix<const T>& B, T beta,
                             const Matrix<T>& C, const kernels::Shape& shape)
{
    kernels::table<T>().product.multiply({C.rows,
                                          C.cols,
                                          B.cols,
                                          alpha,
                                          beta,
                                          A,
                                          kernels::in_place(B, A.width),
                                          C.data,
                                          C.col_stride,
                                          {shape.is_triangle, shape.uplo, shape.diagonal}});
}

template <class T>
MORSE_INLINE bool multiply_by_columns(T alpha, const Matrix<const T>& A, const Matrix<const T>& B, T beta,
                                      const Matrix<T>& C, const kernels::Shape& shape)
{
    const Index width = kernels::table<T>().product.tile_rows;
    if (A.row_stride == 1 &&
        !(is_complex<T> && (A.conj || C.cols > kernels::table<T>().product.in_place_cols))) {
        run_kernel(alpha, kernels::in_place(A, width), B, beta, C, shape);
        return true;
    }
    StackBuffer<T, (24 << 10) / sizeof(T)> buffer;
    if ((A.rows + width - 1) * A.cols > buffer.capacity) {
        return false;
    }
    const kernels::Slivers<T> packed(buffer.data(), width, A.cols);
    kernels::table<T>().packing.pack(A.row_range(0, A.rows), packed);
    run_kernel(alpha, packed.factor(), B, beta, C, shape);
    return true;
}

} // namespace

template <class T>
bool multiply_if_small(T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C,
                       const kernels::Shape& shape)
{
    constexpr auto most_multiply_adds = static_cast<Index>(4000 / product_time<T>(1));
    const Index elements = C.rows * C.cols;
    if (A.cols > small_depth || elements > most_multiply_adds || elements * A.cols > most_multiply_adds) {
        return false;
    }
    if (C.row_stride == 1) {
        return multiply_by_columns(alpha, A, B.transposed(), beta, C, shape);
    }
    return multiply_by_columns(alpha, B.transposed(), A, beta, C.transposed(), shape.transposed());
}

MORSE_FOR_ALL_SCALARS(multiply_if_small);

} // namespace morse::blas
