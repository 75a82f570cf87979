// Whole matrices, triangles and bands as one kind of view, for code that walks their columns.
#pragma once

#include <algorithm>

#include "core/compact_view.hpp"

namespace morse {

template <class T>
Band<T> whole(const Matrix<T>& A)
{
    return {A, A.rows, A.cols};
}

/// The `uplo` triangle of a matrix that need not be square, without its diagonal if that is a unit one.
template <class T>
Band<T> trapezoid(const Matrix<T>& A, Uplo uplo, Diag diag = Diag::NonUnit)
{
    const Index edge = diag == Diag::Unit ? -1 : 0;
    return {A, uplo == Uplo::Lower ? A.rows : edge, uplo == Uplo::Lower ? edge : A.cols};
}

template <class T>
bool is_whole(const Band<T>& A)
{
    return A.below >= A.matrix.rows - 1 && A.above >= A.matrix.cols - 1;
}

/// What lies in the m x n block that starts at (i, j).
template <class T>
Band<T> block(const Band<T>& A, Index i, Index j, Index m, Index n)
{
    return {A.matrix.block(i, j, m, n), A.below - i + j, A.above + i - j};
}

template <class T>
Index first_row(const Band<T>& A, Index j)
{
    return std::clamp<Index>(j - A.above, 0, A.matrix.rows);
}

/// The elements that column j has, from first_row() on.
template <class T>
Vector<T> stored_column(const Band<T>& A, Index j)
{
    const Index first = first_row(A, j);
    return A.matrix.col(j).segment(first, std::clamp(j + A.below + 1, first, A.matrix.rows) - first);
}

template <class T>
Vector<T> diagonal(const Matrix<T>& A)
{
    return {A.data, std::min(A.rows, A.cols), A.row_stride + A.col_stride};
}

} // namespace morse
