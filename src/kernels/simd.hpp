// Pack<T>: one register's worth of elements, real or complex, so that a kernel is written once.
//
// Only sources in kernels/simd/ include this, after every other header, and they put their code between
// HWY_BEFORE_NAMESPACE() and HWY_AFTER_NAMESPACE(). Shared inline functions thus keep the baseline
// instruction set, whichever copy the linker picks. Lambdas that touch vectors need HWY_ATTR.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/scalar.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<Real<T>>;
template <class T>
using Vec = hn::Vec<Tag<T>>;

/// Elements in a pack.
template <class T>
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));

inline constexpr int vector_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;

inline constexpr bool has_fma = HWY_NATIVE_FMA != 0;

/// Elsewhere Highway's masked accesses touch the whole vector.
inline constexpr bool has_masked_access = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;

template <class T>
struct Pack {
    Vec<T> re;
};

/// Split into parts, so that products need no shuffles and one lane is enough.
template <class R>
struct Pack<std::complex<R>> {
    Vec<R> re;
    Vec<R> im;
};

// Shuffles

/// low = a0 b0 a1 b1 ..., and high continues it.
template <class R>
MORSE_INLINE void zip(Vec<R> a, Vec<R> b, Vec<R>& low, Vec<R>& high)
{
#if HWY_TARGET == HWY_SCALAR
    low = a;
    high = b;
#elif HWY_TARGET == HWY_AVX3
    if constexpr (sizeof(R) == 8) {
        low.raw = _mm512_permutex2var_pd(a.raw, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), b.raw);
        high.raw = _mm512_permutex2var_pd(a.raw, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), b.raw);
    } else {
        low.raw = _mm512_permutex2var_ps(
            a.raw, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), b.raw);
        high.raw = _mm512_permutex2var_ps(
            a.raw, _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31), b.raw);
    }
#else
    const Tag<R> d;
    low = hn::InterleaveLower(d, a, b);
    high = hn::InterleaveUpper(d, a, b);
    if constexpr (sizeof(R) * lanes<R> == 32) {
        const Vec<R> first = hn::ConcatLowerLower(d, high, low);
        high = hn::ConcatUpperUpper(d, high, low);
        low = first;
    }
#endif
}

/// The pack of the complex numbers that lie, as in memory, in `low` and `high`.
template <class T>
MORSE_INLINE Pack<T> unzip(Vec<T> low, Vec<T> high)
{
#if HWY_TARGET == HWY_SCALAR
    return {low, high};
#else
    return {hn::ConcatEven(Tag<T>(), high, low), hn::ConcatOdd(Tag<T>(), high, low)};
#endif
}

/// Transposes a square of vectors.
template <class R>
MORSE_INLINE void transpose(Vec<R> (&rows)[lanes<R>])
{
    constexpr int half = lanes<R> / 2;
    MORSE_UNROLL
    for (int round = 1; round < lanes<R>; round *= 2) {
        Vec<R> zipped[lanes<R>];
        MORSE_UNROLL
        for (int i = 0; i < half; ++i) {
            zip<R>(rows[i], rows[i + half], zipped[2 * i], zipped[2 * i + 1]);
        }
        MORSE_UNROLL
        for (int i = 0; i < lanes<R>; ++i) {
            rows[i] = zipped[i];
        }
    }
}

// Memory

/// Some consecutive lanes of a vector. Nothing outside them is read or written; they load as zero.
template <class R>
class LaneRange {
public:
    /// Lanes [first, end), where either may lie outside the vector.
    MORSE_INLINE LaneRange(Index first, Index end) : first_(clamped(first)), end_(clamped(end))
    {
        if constexpr (has_masked_access) {
            mask_ = hn::AndNot(hn::FirstN(Tag<R>(), first_), hn::FirstN(Tag<R>(), end_));
        }
    }

    MORSE_INLINE Vec<R> load(const R* p) const
    {
        if constexpr (has_masked_access) {
            return hn::MaskedLoad(mask_, Tag<R>(), p);
        } else {
            if (end_ == first_ + lanes<R>) {
                return hn::LoadU(Tag<R>(), p);
            }
            R copy[lanes<R>] = {};
            copy_lanes(p, copy);
            return hn::LoadU(Tag<R>(), copy);
        }
    }

    MORSE_INLINE void store(Vec<R> v, R* p) const
    {
        // AVX2's masked store is microcoded on many processors, so whole vectors avoid it.
        if (HWY_TARGET != HWY_AVX3 && end_ == first_ + lanes<R>) {
            hn::StoreU(v, Tag<R>(), p);
        } else if constexpr (has_masked_access) {
            hn::BlendedStore(v, mask_, Tag<R>(), p);
        } else {
            R copy[lanes<R>];
            hn::StoreU(v, Tag<R>(), copy);
            copy_lanes(copy, p);
        }
    }

private:
    static MORSE_INLINE std::size_t clamped(Index lane)
    {
        return static_cast<std::size_t>(lane < 0 ? 0 : (lane < lanes<R> ? lane : lanes<R>));
    }

    MORSE_INLINE void copy_lanes(const R* from, R* to) const
    {
        MORSE_UNROLL
        for (std::size_t i = 0; i < lanes<R>; ++i) {
            if (i >= first_ && i < end_) {
                to[i] = from[i];
            }
        }
    }

    std::size_t first_;
    std::size_t end_;
    hn::Mask<Tag<R>> mask_{};
};

/// Selects every lane of a pack, where a Part would select some.
struct Whole {};

/// Some consecutive elements of a pack: the one way to touch the edge of an operand.
template <class T>
struct Part {
    MORSE_INLINE Part(Index first, Index end)
        : low(first * parts<T>, end * parts<T>), high(first * parts<T> - lanes<T>, end * parts<T> - lanes<T>)
    {
    }
    MORSE_INLINE explicit Part(Index count) : Part(0, count) {}

    LaneRange<Real<T>> low;
    LaneRange<Real<T>> high; ///< The second vector of a complex pack.
};

template <class T>
MORSE_INLINE Pack<T> load(const T* p, Whole /*all*/ = {})
{
    const auto* reals = reinterpret_cast<const Real<T>*>(p);
    if constexpr (is_complex<T>) {
        return unzip<T>(hn::LoadU(Tag<T>(), reals), hn::LoadU(Tag<T>(), reals + lanes<T>));
    } else {
        return {hn::LoadU(Tag<T>(), reals)};
    }
}

template <class T>
MORSE_INLINE Pack<T> load(const T* p, const Part<T>& part)
{
    const auto* reals = reinterpret_cast<const Real<T>*>(p);
    if constexpr (is_complex<T>) {
        return unzip<T>(part.low.load(reals), part.high.load(reals + lanes<T>));
    } else {
        return {part.low.load(reals)};
    }
}

template <class T>
MORSE_INLINE void store(Pack<T> x, T* p, Whole /*all*/ = {})
{
    auto* reals = reinterpret_cast<Real<T>*>(p);
    if constexpr (is_complex<T>) {
        zip<Real<T>>(x.re, x.im, x.re, x.im);
        hn::StoreU(x.im, Tag<T>(), reals + lanes<T>);
    }
    hn::StoreU(x.re, Tag<T>(), reals);
}

template <class T>
MORSE_INLINE void store(Pack<T> x, T* p, const Part<T>& part)
{
    auto* reals = reinterpret_cast<Real<T>*>(p);
    if constexpr (is_complex<T>) {
        zip<Real<T>>(x.re, x.im, x.re, x.im);
        part.high.store(x.im, reals + lanes<T>);
    }
    part.low.store(x.re, reals);
}

// Arithmetic. Each lane gets the same operations in the same order.

template <class T>
MORSE_INLINE Pack<T> splat(T x)
{
    if constexpr (is_complex<T>) {
        return {hn::Set(Tag<T>(), x.real()), hn::Set(Tag<T>(), x.imag())};
    } else {
        return {hn::Set(Tag<T>(), x)};
    }
}

template <class T>
MORSE_INLINE Pack<T> zero()
{
    return splat(T(0));
}

template <class T>
MORSE_INLINE Pack<T> conjugated(Pack<T> x)
{
    if constexpr (is_complex<T>) {
        x.im = hn::Neg(x.im);
    }
    return x;
}

template <class T>
MORSE_INLINE Pack<T> add(Pack<T> a, Pack<T> b)
{
    if constexpr (is_complex<T>) {
        return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
    } else {
        return {hn::Add(a.re, b.re)};
    }
}

template <class T>
MORSE_INLINE Pack<T> sub(Pack<T> a, Pack<T> b)
{
    if constexpr (is_complex<T>) {
        return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
    } else {
        return {hn::Sub(a.re, b.re)};
    }
}

template <class T>
MORSE_INLINE Pack<T> mul(Pack<T> a, Pack<T> b)
{
    if constexpr (is_complex<T>) {
        return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
    } else {
        return {hn::Mul(a.re, b.re)};
    }
}

/// Each part of `a` times a real factor.
template <class T>
MORSE_INLINE Pack<T> mul_real(Pack<T> a, Vec<T> factor)
{
    if constexpr (is_complex<T>) {
        return {hn::Mul(a.re, factor), hn::Mul(a.im, factor)};
    } else {
        return {hn::Mul(a.re, factor)};
    }
}

template <bool Subtract, class V>
MORSE_INLINE V accumulate(V a, V b, V sum)
{
    if constexpr (Subtract) {
        return hn::NegMulAdd(a, b, sum);
    } else {
        return hn::MulAdd(a, b, sum);
    }
}

/// c + a b, or c + a conj(b), or c minus either.
template <bool ConjugateB = false, bool Subtract = false, class T>
MORSE_INLINE Pack<T> mul_add(Pack<T> a, Pack<T> b, Pack<T> c)
{
    if constexpr (is_complex<T> && !has_fma) {
        // The same work, but rounded alike when a and b trade places.
        const Pack<T> product = mul(a, ConjugateB ? conjugated(b) : b);
        return Subtract ? sub(c, product) : add(c, product);
    }
    c.re = accumulate<Subtract>(a.re, b.re, c.re);
    if constexpr (is_complex<T>) {
        c.im = accumulate<Subtract>(a.im, b.re, c.im);
        c.re = accumulate<Subtract == ConjugateB>(a.im, b.im, c.re);
        c.im = accumulate<Subtract != ConjugateB>(a.re, b.im, c.im);
    }
    return c;
}

/// c - a b, or c - a conj(b).
template <bool ConjugateB = false, class T>
MORSE_INLINE Pack<T> mul_sub(Pack<T> a, Pack<T> b, Pack<T> c)
{
    return mul_add<ConjugateB, true>(a, b, c);
}

/// The first `count` lanes, where `count` may lie outside the vector.
template <class T>
MORSE_INLINE hn::Mask<Tag<T>> first_lanes(Index count)
{
    return hn::FirstN(Tag<T>(), static_cast<std::size_t>(std::clamp<Index>(count, 0, lanes<T>)));
}

template <class T>
MORSE_INLINE hn::Mask<Tag<T>> only_lane(Index lane)
{
    return hn::AndNot(first_lanes<T>(lane), first_lanes<T>(lane + 1));
}

template <class T>
MORSE_INLINE Pack<T> choose(hn::Mask<Tag<T>> which, Pack<T> yes, Pack<T> no)
{
    no.re = hn::IfThenElse(which, yes.re, no.re);
    if constexpr (is_complex<T>) {
        no.im = hn::IfThenElse(which, yes.im, no.im);
    }
    return no;
}

/// x with zeros in its first `count` lanes.
template <class T>
MORSE_INLINE Pack<T> without_first(Index count, Pack<T> x)
{
    return choose(first_lanes<T>(count), zero<T>(), x);
}

/// |re| + |im|.
template <class T>
MORSE_INLINE Vec<T> magnitude(Pack<T> x)
{
    if constexpr (is_complex<T>) {
        return hn::Add(hn::Abs(x.re), hn::Abs(x.im));
    } else {
        return hn::Abs(x.re);
    }
}

template <class T>
MORSE_INLINE T sum_of_lanes(Pack<T> x)
{
    if constexpr (is_complex<T>) {
        return {hn::GetLane(hn::SumOfLanes(Tag<T>(), x.re)), hn::GetLane(hn::SumOfLanes(Tag<T>(), x.im))};
    } else {
        return hn::GetLane(hn::SumOfLanes(Tag<T>(), x.re));
    }
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
