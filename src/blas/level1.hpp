// Level 1 BLAS on views. Strides may be negative or zero, and a size of zero or less does nothing.
// The exported names that ignore a call with a stride of zero or less do so before they come here.
#pragma once

#include "blas/level1_dispatch.hpp"

namespace morse::blas {

/// y = x.
template <class T>
inline void copy(const ConstVector<T>& x, const Vector<T>& y)
{
    detail::elementwise<T>(x.size).copy(x.size, x.data, x.stride, y.data, y.stride);
}

/// Exchanges x and y.
template <class T>
inline void swap(const Vector<T>& x, const Vector<T>& y)
{
    detail::elementwise<T>(x.size).swap(x.size, x.data, x.stride, y.data, y.stride);
}

/// x = alpha x. NaN and Inf spread when alpha is 0.
template <class T>
inline void scal(const T& alpha, const Vector<T>& x)
{
    if (alpha != T(1)) {
        detail::elementwise<T>(x.size).scale(x.size, x.data, x.stride, x.data, x.stride, alpha);
    }
}

/// x = alpha x, for complex x.
template <class R>
inline void scal_by_real(R alpha, const Vector<std::complex<R>>& x)
{
    detail::elementwise<std::complex<R>>(x.size).scale_by_real(x.size, x.data, x.stride, x.data, x.stride,
                                                               alpha);
}

/// y = beta y, which never reads y when beta is 0.
template <class T>
inline void scale_or_clear(const T& beta, const Vector<T>& y)
{
    if (beta == T(0)) {
        const T zero = 0;
        copy({&zero, y.size, 0}, y);
    } else {
        scal(beta, y);
    }
}

/// y = alpha x + y. Does nothing when alpha is 0.
template <class T>
inline void axpy(const T& alpha, const ConstVector<T>& x, const Vector<T>& y)
{
    if (alpha != T(0)) {
        detail::elementwise<T>(x.size).axpy(x.size, x.data, x.stride, y.data, y.stride, alpha);
    }
}

/// y = alpha x + beta y. Never reads x when alpha is 0, nor y when beta is 0.
template <class T>
inline void axpby(const T& alpha, const ConstVector<T>& x, const T& beta, const Vector<T>& y)
{
    if (alpha != T(0)) {
        detail::elementwise<T>(x.size).axpby(x.size, x.data, x.stride, y.data, y.stride, alpha, beta);
    } else {
        scale_or_clear(beta, y);
    }
}

/// The sum of x[i] y[i].
template <class T>
inline void dot(const ConstVector<T>& x, const ConstVector<T>& y, T& result)
{
    detail::reduction<T>(x.size).dot[0](x.size, x.data, x.stride, y.data, y.stride, &result);
}

/// The sum of conj(x[i]) y[i].
template <class T>
inline void dotc(const ConstVector<T>& x, const ConstVector<T>& y, T& result)
{
    detail::reduction<T>(x.size).dot[1](x.size, x.data, x.stride, y.data, y.stride, &result);
}

/// As dot, in double precision. sdsdot adds its scalar to this and rounds once.
inline double dsdot(const Vector<const float>& x, const Vector<const float>& y)
{
    return detail::reduction<float>(x.size).wide_dot(x.size, x.data, x.stride, y.data, y.stride);
}

/// The Euclidean norm, with no overflow or underflow unless the norm itself has one.
template <class T>
inline Real<T> nrm2(const Vector<const T>& x)
{
    const auto squares = detail::reduction<T>(x.size).sum_of_squares(x.size, x.data, x.stride);
    return std::sqrt(squares.scaled_sum) * squares.unit;
}

/// The sum of abs1(x[i]).
template <class T>
inline Real<T> asum(const Vector<const T>& x)
{
    return detail::reduction<T>(x.size).asum(x.size, x.data, x.stride);
}

/// The first i, counted from 0, with the largest abs1(x[i]); -1 when x is empty.
/// As in the reference, a NaN is chosen only when it is x[0].
template <class T>
inline Index iamax(const Vector<const T>& x)
{
    if (x.size <= 0) {
        return -1;
    }
    return std::isunordered(std::real(x[0]), std::imag(x[0]))
               ? 0
               : detail::reduction<T>(x.size).iamax(x.size, x.data, x.stride);
}

/// (x, y) = (c x + s y, c y - s x).
template <class T>
inline void rot(const Vector<T>& x, const Vector<T>& y, Real<T> c, Real<T> s)
{
    detail::elementwise<T>(x.size).rotate(x.size, x.data, x.stride, y.data, y.stride, c, s, -s, c);
}

/// Finds the rotation that takes (a, b) to (r, 0), and leaves r in a.
/// A real b receives the number from which c and s can be rebuilt; a complex b is only read.
template <class T>
void rotg(T& a, T& b, Real<T>& c, T& s);

/// Applies the modified rotation in param[0..4]. Real types only.
template <class R>
void rotm(const Vector<R>& x, const Vector<R>& y, const R* param);

/// Finds the modified rotation that zeroes the second part of (sqrt(d1) x1, sqrt(d2) y1). Real types only.
template <class R>
void rotmg(R& d1, R& d2, R& x1, R y1, R* param);

} // namespace morse::blas
