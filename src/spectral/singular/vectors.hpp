// Where singular vectors are built.
#pragma once

#include "blas/matrix_copy.hpp"
#include "runtime/threads.hpp"
#include "spectral/singular/parts.hpp"

namespace morse::spectral {

/// The place where the real vectors of the bidiagonal matrix begin: the corner of C, as it is stored.
template <class T>
Matrix<Real<T>> real_corner(const Matrix<T>& C, Index n)
{
    const Index ld = C.row_stride == 1 ? C.col_stride : C.row_stride;
    return column_major(reinterpret_cast<Real<T>*>(C.data), C.empty() ? 0 : n, n, ld * parts<T>);
}

/// Turns real_corner(C, n) into the corner of C.
template <class T>
void adopt_corner(const Matrix<T>& C, Index n)
{
    const Matrix<Real<T>> real = real_corner(C, n);
    const Matrix<T> stored = column_major(C.data, n, n, real.col_stride / parts<T>);
    if constexpr (is_complex<T>) {
        runtime::parallel_for(n, runtime::threads_for(4 * blas::pass_time(stored)), [&](Index j) {
            Real<T>* const column = &real(0, j);
            for (Index i = n - 1; i >= 0; --i) {
                column[2 * i] = column[i];
                column[2 * i + 1] = 0;
            }
        });
    }
    if (C.row_stride == 1) {
        return;
    }
    if (n > 8) {
        blas::imatcopy(T(1), stored, stored.transposed());
        return;
    }
    for (Index j = 1; j < n; ++j) {
        for (Index i = 0; i < j; ++i) {
            std::swap(stored(i, j), stored(j, i));
        }
    }
}

/// Singular vectors, which are built elsewhere if they are to replace the reflections that make them.
template <class T>
struct Vectors {
    Vectors(Parts<T>& memory, const Matrix<T>& X, const Matrix<T>& result, Index rows_set_aside)
        : home(result),
          C(result.data == X.data && !result.empty() ? memory.matrix(rows_set_aside, result.cols) : result)
    {
    }

    void move_home() const
    {
        if (C.data != home.data) {
            blas::omatcopy(T(1), C, home);
        }
    }

    Matrix<T> home;
    Matrix<T> C;
};

} // namespace morse::spectral
