// The four scalar types, and the few operations whose meaning differs between real and complex.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <type_traits>

#ifdef MORSE_SANITIZE
// Instrumented code takes minutes to compile when it is unrolled and inlined.
#define MORSE_UNROLL
#define MORSE_INLINE inline
#else
#define MORSE_UNROLL _Pragma("GCC unroll 32")
#define MORSE_INLINE inline __attribute__((always_inline))
#endif

namespace morse {

using Index = std::ptrdiff_t;
using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

template <class T>
inline constexpr bool is_complex = !std::is_floating_point_v<T>;

template <class T>
using Real = decltype(std::real(std::declval<T>()));

/// Real numbers in one element.
template <class T>
inline constexpr Index parts = is_complex<T> ? 2 : 1;

/// Real operations in one multiply-add.
template <class T>
inline constexpr double flops_per_product = is_complex<T> ? 8 : 2;

/// The first letter of a routine's name.
template <class T>
inline constexpr char precision_letter = "sdcz"[(is_complex<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0)];

template <class T>
MORSE_INLINE T conjugate(T x)
{
    if constexpr (is_complex<T>) {
        return {x.real(), -x.imag()};
    } else {
        return x;
    }
}

template <class T>
MORSE_INLINE T conjugate_if(bool condition, T x)
{
    return condition ? conjugate(x) : x;
}

/// |re| + |im|, the magnitude by which BLAS and LAPACK choose pivots.
template <class T>
MORSE_INLINE Real<T> abs1(T x)
{
    if constexpr (is_complex<T>) {
        return std::abs(x.real()) + std::abs(x.imag());
    } else {
        return std::abs(x);
    }
}

/// x / y, with no overflow or underflow unless the quotient itself has one.
template <class T>
MORSE_INLINE T divide(T x, T y)
{
    if constexpr (is_complex<T>) {
        if (y.imag() == 0) {
            return {x.real() / y.real(), x.imag() / y.real()};
        }
        // The wider type's exponent range holds the squares.
        using Wide = std::conditional_t<std::is_same_v<T, ComplexFloat>, double, long double>;
        const Wide a = x.real();
        const Wide b = x.imag();
        const Wide c = y.real();
        const Wide d = y.imag();
        const Wide norm = c * c + d * d;
        return {static_cast<Real<T>>((a * c + b * d) / norm), static_cast<Real<T>>((b * c - a * d) / norm)};
    } else {
        return x / y;
    }
}

/// 1 / x, sooner than divide() when the squares of x's parts are in range.
template <class T>
MORSE_INLINE T reciprocal(T x)
{
    if constexpr (is_complex<T>) {
        constexpr auto limit = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p50 : 0x1p450);
        if (const Real<T> size = std::max(std::abs(x.real()), std::abs(x.imag()));
            size > 1 / limit && size < limit) {
            const Real<T> norm = x.real() * x.real() + x.imag() * x.imag();
            return {x.real() / norm, -x.imag() / norm};
        }
    }
    return divide(T(1), x);
}

/// Whether multiplying by 1 / x is as good as dividing by x: both are normal numbers.
template <class T>
MORSE_INLINE bool has_safe_reciprocal(T x)
{
    constexpr Real<T> smallest = 2 * std::numeric_limits<Real<T>>::min();
    const Real<T> size = std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
    return std::isgreaterequal(size, smallest) && std::islessequal(size, 1 / smallest);
}

constexpr Index ceil_div(Index a, Index b)
{
    return (a + b - 1) / b;
}

constexpr Index round_up(Index a, Index multiple)
{
    return ceil_div(a, multiple) * multiple;
}

} // namespace morse

/// Instantiates a function template for the four scalar types.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MORSE_FOR_ALL_SCALARS(function)                                                                      \
    template decltype(function<float>) function<float>;                                                      \
    template decltype(function<double>) function<double>;                                                    \
    template decltype(function<ComplexFloat>) function<ComplexFloat>;                                        \
    template decltype(function<ComplexDouble>) function<ComplexDouble>
// NOLINTEND(bugprone-macro-parentheses)
