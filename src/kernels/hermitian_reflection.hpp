// What the kernels share that reflect both sides of a Hermitian matrix.
#pragma once

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::hermitian {

template <class T>
struct Reflection {
    T tau;
    T scale; ///< Of the vector, after its leading 1.
    Real<T> beta;
};

/// As larfg, from the sum of the other elements' squares. A column whose squares underflow is negligible.
template <class T>
MORSE_INLINE Reflection<T> reflection_of(T alpha, double squares)
{
    using R = Real<T>;
    constexpr double negligible = sizeof(R) == 4 ? 0x1p-100 : 0x1p-900;
    const double re = std::real(alpha);
    const double im = std::imag(alpha);
    const double total = is_complex<T> ? re * re + im * im + squares : re * re + squares;
    if (std::isless(total, negligible) || (squares == 0 && im == 0)) {
        return {0, 0, std::real(alpha)};
    }
    const double beta = -std::copysign(std::sqrt(total), re);
    const double head = re - beta;
    if constexpr (is_complex<T>) {
        const double inverse = 1 / (head * head + im * im);
        return {T(static_cast<R>(-head / beta), static_cast<R>(-im / beta)),
                T(static_cast<R>(head * inverse), static_cast<R>(-im * inverse)), static_cast<R>(beta)};
    } else {
        return {static_cast<R>(-head / beta), static_cast<R>(1 / head), static_cast<R>(beta)};
    }
}

/// sum + the real part of a conj(b).
template <class T>
MORSE_INLINE Vec<T> add_real_product(Pack<T> a, Pack<T> b, Vec<T> sum)
{
    // With one lane and the other order, GCC 12's loop vectoriser gives a wrong sum.
    sum = hn::MulAdd(a.re, b.re, sum);
    if constexpr (is_complex<T>) {
        sum = hn::MulAdd(a.im, b.im, sum);
    }
    return sum;
}

template <class T>
MORSE_INLINE Real<T> total_of(Vec<T> x)
{
    return sum_of_lanes<Real<T>>({x});
}

/// The sums of neighbouring lanes of a, and then of b.
template <class T>
MORSE_INLINE Pack<T> fold(Pack<T> a, [[maybe_unused]] Pack<T> b)
{
#if HWY_TARGET != HWY_SCALAR
    const Tag<T> tag;
    a.re = hn::ConcatEven(tag, b.re, a.re) + hn::ConcatOdd(tag, b.re, a.re);
    if constexpr (is_complex<T>) {
        a.im = hn::ConcatEven(tag, b.im, a.im) + hn::ConcatOdd(tag, b.im, a.im);
    }
#endif
    return a;
}

/// Folds so many packs into one. Lane i is the sum of pack i, once a square of them has been folded.
template <int Count, class T>
MORSE_INLINE Pack<T> fold_all(const Pack<T>* packs)
{
    if constexpr (Count == 1) {
        return packs[0];
    } else {
        return fold(fold_all<Count / 2>(packs), fold_all<Count / 2>(packs + Count / 2));
    }
}

/// Packs as they are in registers, real parts first.
template <class T>
struct Packs {
    MORSE_INLINE Pack<T> operator[](Index p) const { return load_split<T>(reals(p), lanes<T>); }
    MORSE_INLINE void set(Index p, Pack<T> x) const { store_split(x, reals(p), lanes<T>); }
    MORSE_INLINE Packs from(Index p) const { return {data + p * lanes<T>}; }
    MORSE_INLINE Pack<T> broadcast(Index p, Index lane) const
    {
        return splat_split<T>(reals(p) + lane, lanes<T>);
    }

    MORSE_INLINE T element(Index i) const
    {
        const Real<T>* const re = reals(i / lanes<T>) + i % lanes<T>;
        if constexpr (is_complex<T>) {
            return {re[0], re[lanes<T>]};
        } else {
            return *re;
        }
    }

    MORSE_INLINE Real<T>* reals(Index p) const { return reinterpret_cast<Real<T>*>(data + p * lanes<T>); }

    T* data;
};

} // namespace morse::kernels::MORSE_TARGET::hermitian
HWY_AFTER_NAMESPACE();
