#include "blas/slivers.hpp"

#include "kernels/table.hpp"

namespace morse::blas {

template <class T>
RightTriangle<T>::RightTriangle(Action action, Uplo uplo, Diag diag, const Matrix<const T>& A, T* diagonal)
    : U_(uplo == Uplo::Upper ? A : A.rows_reversed().cols_reversed()), action_(action),
      is_reversed_(uplo == Uplo::Lower)
{
    if (diag == Diag::Unit) {
        return;
    }
    diagonal_ = diagonal;
    for (Index j = 0; j < U_.cols; ++j) {
        const T element = U_.value(j, j);
        if (action == Action::Multiply) {
            diagonal[j] = element;
        } else if (has_safe_reciprocal(element)) {
            diagonal[j] = divide(T(1), element);
        } else {
            must_divide_ = true;
        }
    }
}

template <class T>
void RightTriangle<T>::apply(T alpha, const Matrix<T>& X, T* memory, Index stride) const
{
    const auto& kernels = kernels::table<T>();
    const auto kernel = action_ == Action::Solve ? kernels.triangular.solve : kernels.triangular.multiply;
    const Index width = kernels.product.tile_rows;
    for (Index i = 0; i < X.rows; i += width, memory += stride) {
        const Matrix<T> rows = X.row_range(i, std::min(width, X.rows - i));
        const kernels::Slivers<T> sliver(memory, width, X.cols);
        if (must_divide_) {
            substitute(alpha, is_reversed_ ? rows.cols_reversed() : rows);
            kernels.packing.pack(rows, sliver);
            continue;
        }
        kernels.packing.pack(rows, sliver);
        const Index step = is_reversed_ ? -sliver.depth_stride() : sliver.depth_stride();
        kernel({sliver.from(0, is_reversed_ ? X.cols - 1 : 0).data, rows.rows, step, alpha, U_, diagonal_});
        kernels.packing.unpack(sliver, rows);
    }
}

template <class T>
void RightTriangle<T>::substitute(T alpha, const Matrix<T>& X) const
{
    for (Index j = 0; j < X.cols; ++j) {
        for (Index i = 0; i < X.rows; ++i) {
            T sum = alpha == T(1) ? X.value(i, j) : alpha * X.value(i, j);
            for (Index p = 0; p < j; ++p) {
                sum -= X.value(i, p) * U_.value(p, j);
            }
            X(i, j) = conjugate_if(X.conj, divide(sum, U_.value(j, j)));
        }
    }
}

template class RightTriangle<float>;
template class RightTriangle<double>;
template class RightTriangle<ComplexFloat>;
template class RightTriangle<ComplexDouble>;

} // namespace morse::blas
