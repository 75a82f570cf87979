// Reflections of so few elements that they end before a kernel would start.
#pragma once

#include "kernels/qr.hpp"
#include "lapack/householder.hpp"
#include "lapack/qr.hpp"

namespace morse::spectral {

#ifdef MORSE_SANITIZE
#define MORSE_UNROLL_TINY
#else
#define MORSE_UNROLL_TINY _Pragma("GCC unroll 6")
#endif

template <class T>
bool is_safe(Real<T> squares)
{
    return std::isgreater(squares, 1 / (kernels::moderate<T> * kernels::moderate<T>));
}

/// As larfg, on a whole column of a normalized matrix.
template <class T>
MORSE_INLINE T reflect_by_scalars(const Vector<T>& x)
{
    Real<T> squares = 0;
    MORSE_UNROLL_TINY
    for (Index i = 1; i < x.size; ++i) {
        squares += std::real(x[i] * conjugate(x[i]));
    }
    if (!is_safe<T>(squares)) {
        return x.size == 1 && !is_complex<T> ? T(0) : lapack::larfg(x[0], x.segment(1, x.size - 1));
    }
    const kernels::Reflection<T> H = kernels::reflection_for(x[0], squares);
    x[0] = H.beta;
    MORSE_UNROLL_TINY
    for (Index i = 1; i < x.size; ++i) {
        x[i] *= H.scale;
    }
    return H.tau;
}

/// C = Q C or Q^H C.
template <class T>
MORSE_INLINE void apply_by_scalars(const lapack::Orthogonal<T>& Q, lapack::Form form, const Matrix<T>& C)
{
    const bool is_adjoint = form == lapack::Form::Adjoint;
    MORSE_UNROLL_TINY
    for (Index step = 0; step < Q.V.cols; ++step) {
        const Index k = is_adjoint ? step : Q.V.cols - 1 - step;
        const T tau = conjugate_if(is_adjoint, Q.tau_at(k));
        if (tau == T(0)) {
            continue;
        }
        MORSE_UNROLL_TINY
        for (Index j = 0; j < C.cols; ++j) {
            T along = C(k, j);
            MORSE_UNROLL_TINY
            for (Index i = k + 1; i < C.rows; ++i) {
                along += conjugate(Q.V.value(i, k)) * C(i, j);
            }
            along *= tau;
            C(k, j) -= along;
            MORSE_UNROLL_TINY
            for (Index i = k + 1; i < C.rows; ++i) {
                C(i, j) -= along * Q.V.value(i, k);
            }
        }
    }
}

/// Reflects the rows of A so as to clear its first column, which gets the vector. Returns what is left of
/// that column.
template <class T>
MORSE_INLINE Real<T> clear_column(const Matrix<T>& A, T& tau)
{
    tau = reflect_by_scalars(A.col(0));
    apply_by_scalars<T>({A.col_range(0, 1), &tau}, lapack::Form::Adjoint, A.col_range(1, A.cols - 1));
    return std::real(A(0, 0));
}

/// A square C becomes the identity, with Q in its last rows and columns.
template <class T>
MORSE_INLINE void form_by_scalars(const lapack::Orthogonal<T>& Q, const Matrix<T>& C)
{
    MORSE_UNROLL_TINY
    for (Index j = 0; j < C.cols; ++j) {
        MORSE_UNROLL_TINY
        for (Index i = 0; i < C.rows; ++i) {
            C(i, j) = i == j ? 1 : 0;
        }
    }
    MORSE_UNROLL_TINY
    for (Index k = Q.V.cols - 1; k >= 0; --k) {
        const Index m = Q.V.rows - k;
        apply_by_scalars(Q.part(k, 1), lapack::Form::Plain, C.block(C.rows - m, C.rows - m, m, m));
    }
}

/// Beyond this order, unrolled code gains too little for its size.
template <class T>
inline constexpr Index largest_unrolled = is_complex<T> ? 4 : 6;

/// Returns solve(std::integral_constant<Index, order>), or false if the order is not from Least to Most.
template <Index Least, Index Most, class Solve>
bool with_constant_order(Index order, const Solve& solve)
{
    if constexpr (Least > Most) {
        return false;
    } else {
        return order == Least ? solve(std::integral_constant<Index, Least>())
                              : with_constant_order<Least + 1, Most>(order, solve);
    }
}

/// X(i, j) = element(i, j). Returns false if that is not finite, or if these reflections need it scaled.
template <Index N, class T, class Element>
MORSE_INLINE bool copy_if_moderate(const Matrix<T>& X, const Element& element)
{
    using R = Real<T>;
    bool is_bounded = true;
    bool is_sizeable = false;
    for (Index j = 0; j < N; ++j) {
        for (Index i = 0; i < N; ++i) {
            X(i, j) = element(i, j);
            for (int part = 0; part < parts<T>; ++part) {
                const R size = std::abs(part == 0 ? std::real(X(i, j)) : std::imag(X(i, j)));
                is_bounded &= std::isless(size, kernels::moderate<T>);
                is_sizeable |= std::isgreater(size, R(0x1p-10));
            }
        }
    }
    return is_bounded && is_sizeable;
}

} // namespace morse::spectral
