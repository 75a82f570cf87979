// The parts of level 3 routines that go element by element.
#pragma once

#include "blas/level1.hpp"
#include "kernels/level3.hpp"

namespace morse::blas {

/// C = beta C for the elements in `shape`. A beta of 0 overwrites NaN too.
template <class T>
void scale(T beta, const Matrix<T>& C, const kernels::Shape& shape = {})
{
    if (beta == T(1)) {
        return;
    }
    if (C.row_stride != 1) {
        scale(beta, C.transposed(), shape.transposed());
        return;
    }
    for (Index j = 0; j < C.cols; ++j) {
        const Index first = shape.first_row(j, C.rows);
        const Vector<T> column = C.col(j).segment(first, shape.end_row(j, C.rows) - first);
        if (beta == T(0)) {
            std::fill_n(column.data, column.size, T(0));
        } else {
            scal(beta, column);
        }
    }
}

/// C(i, j) = term(i, j) + beta C(i, j) for the elements in `shape`.
template <class T, class Term>
void add_to(T beta, const Matrix<T>& C, const kernels::Shape& shape, const Term& term)
{
    for (Index j = 0; j < C.cols; ++j) {
        for (Index i = shape.first_row(j, C.rows), end = shape.end_row(j, C.rows); i < end; ++i) {
            C(i, j) = beta == T(0) ? term(i, j) : term(i, j) + (beta == T(1) ? C(i, j) : beta * C(i, j));
        }
    }
}

} // namespace morse::blas
