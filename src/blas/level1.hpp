// Level 1 BLAS on views. Strides may be negative or zero, and a size of zero or less does nothing.
// The exported names that ignore a call with a stride of zero or less do so before they come here.
#pragma once

#include "core/view.hpp"

namespace morse::blas {

/// y = x.
template <class T>
void copy(const ConstVector<T>& x, const Vector<T>& y);

/// Exchanges x and y.
template <class T>
void swap(const Vector<T>& x, const Vector<T>& y);

/// x = alpha x. NaN and Inf spread when alpha is 0.
template <class T>
void scal(T alpha, const Vector<T>& x);

/// x = alpha x, for complex x.
template <class R>
void scal_by_real(R alpha, const Vector<std::complex<R>>& x);

/// y = alpha x + y. Does nothing when alpha is 0.
template <class T>
void axpy(T alpha, const ConstVector<T>& x, const Vector<T>& y);

/// y = alpha x + beta y. Never reads x when alpha is 0, nor y when beta is 0.
template <class T>
void axpby(T alpha, const ConstVector<T>& x, T beta, const Vector<T>& y);

/// The sum of x[i] y[i].
template <class T>
T dot(const Vector<const T>& x, const Vector<const T>& y);

/// The sum of conj(x[i]) y[i].
template <class T>
T dotc(const Vector<const T>& x, const Vector<const T>& y);

/// As dot, in double precision. sdsdot adds its scalar to this and rounds once.
double dsdot(const Vector<const float>& x, const Vector<const float>& y);

/// The Euclidean norm, with no overflow or underflow unless the norm itself has one.
template <class T>
Real<T> nrm2(const Vector<const T>& x);

/// The sum of abs1(x[i]).
template <class T>
Real<T> asum(const Vector<const T>& x);

/// The first i, counted from 0, with the largest abs1(x[i]); -1 when x is empty.
/// As in the reference, a NaN is chosen only when it is x[0].
template <class T>
Index iamax(const Vector<const T>& x);

/// (x, y) = (c x + s y, c y - s x).
template <class T>
void rot(const Vector<T>& x, const Vector<T>& y, Real<T> c, Real<T> s);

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
