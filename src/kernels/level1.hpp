// Kernels for level 1. Vectors arrive as pointers and strides, which travel in registers. Every n is
// positive.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

/// A scalar argument. Compilers pack a complex one into a register by way of memory, which stalls.
template <class T>
using Passed = std::conditional_t<is_complex<T>, const T&, T>;

/// A sum of squares that may lie outside the range of R: it is scaled_sum * unit².
template <class R>
struct SumOfSquares {
    R scaled_sum;
    R unit;
};

template <class T>
struct ElementwiseKernels {
    using R = Real<T>;
    void (*copy)(Index n, const T* x, Index incx, T* y, Index incy);
    void (*swap)(Index n, T* x, Index incx, T* y, Index incy);
    /// y = alpha x, where y may be x.
    void (*scale)(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha);
    void (*scale_by_real)(Index n, const T* x, Index incx, T* y, Index incy, R alpha);
    void (*axpy)(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha);
    /// Rounds as a scaling by beta and then an axpy do. Never reads y when beta is 0.
    void (*axpby)(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha, Passed<T> beta);
    /// (x, y) = (h11 x + h12 y, h21 x + h22 y).
    void (*rotate)(Index n, T* x, Index incx, T* y, Index incy, R h11, R h12, R h21, R h22);
};

template <class T>
struct ReductionKernels {
    using R = Real<T>;
    /// The second conjugates x.
    void (*dot[2])(Index n, const T* x, Index incx, const T* y, Index incy, T* result);
    /// In double precision. Set for float only.
    double (*wide_dot)(Index n, const T* x, Index incx, const T* y, Index incy);
    R (*asum)(Index n, const T* x, Index incx);
    SumOfSquares<R> (*sum_of_squares)(Index n, const T* x, Index incx);
    /// The first largest element that is not a NaN; 0 when none is above zero.
    Index (*iamax)(Index n, const T* x, Index incx);
};

} // namespace morse::kernels
