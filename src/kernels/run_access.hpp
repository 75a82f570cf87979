// Runs at edges, at strides and at the end of a sum. The rules at the top of simd.hpp apply here too.
#pragma once

#include "kernels/run.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

// Some lanes of a run

/// One bit for each real or imaginary part. Unlike a Part, it moves to the next column of a band by a shift.
struct Some {
    std::uint32_t bits;
};

/// The bits of the first `count` elements, where 0 <= count * parts < 32.
template <class T>
MORSE_INLINE std::uint32_t leading_bits(Index count)
{
    return (std::uint32_t{1} << count * parts<T>)-1;
}

/// The bits of the elements in both [first, end) and [0, Most), where first <= Most and end >= 0.
template <class T, Index Most = width<T>>
MORSE_INLINE std::uint32_t bits_between(Index first, Index end)
{
    return leading_bits<T>(end < Most ? end : Most) & ~leading_bits<T>(first > 0 ? first : 0);
}

template <class T>
MORSE_INLINE auto mask_of(Some some)
{
#if HWY_TARGET == HWY_AVX3
    using Mask = hn::Mask<Tag<T>>;
    return Mask{static_cast<decltype(Mask::raw)>(some.bits)};
#else
    const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(some.bits)};
    return hn::LoadMaskBits(Tag<T>(), bytes);
#endif
}

template <class T>
MORSE_INLINE Run<T> load_run(const T* p, Whole /*all*/ = {})
{
    return Run<T>::load(p);
}

/// The other lanes are not read, and load as zero.
template <class T>
MORSE_INLINE Run<T> load_run(const T* p, Some some)
{
    const auto* reals = reinterpret_cast<const Real<T>*>(p);
    if constexpr (has_masked_access) {
        return {hn::MaskedLoad(mask_of<T>(some), Tag<T>(), reals)};
    } else {
        Real<T> copy[Run<T>::reals];
        MORSE_UNROLL
        for (int i = 0; i < Run<T>::reals; ++i) {
            copy[i] = (some.bits >> i & 1U) != 0 ? reals[i] : 0;
        }
        return Run<T>::load_reals(copy);
    }
}

template <class T>
MORSE_INLINE Run<T> fused(Run<T> a, Run<T> b, Run<T> c, Whole /*all*/)
{
    return fused(a, b, c);
}

/// c + a b in some lanes, and c in the others, where a is zero and b may be anything.
template <class T>
MORSE_INLINE Run<T> fused(Run<T> a, Run<T> b, Run<T> c, Some some)
{
#if HWY_TARGET == HWY_AVX3
    if constexpr (sizeof(Real<T>) == 8) {
        return {{_mm512_mask3_fmadd_pd(a.v.raw, b.v.raw, c.v.raw, mask_of<T>(some).raw)}};
    } else {
        return {{_mm512_mask3_fmadd_ps(a.v.raw, b.v.raw, c.v.raw, mask_of<T>(some).raw)}};
    }
#elif HWY_TARGET == HWY_SCALAR
    return some.bits != 0 ? fused(a, b, c) : c;
#else
    return fused(a, Run<T>{hn::IfThenElseZero(mask_of<T>(some), b.v)}, c);
#endif
}

/// How many elements p lies past the address where an aligned run would start.
template <class T>
MORSE_INLINE Index misalignment(const T* p)
{
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(p) / sizeof(T) % width<T>);
}

// Halves and strides

#if HWY_TARGET != HWY_SCALAR
template <class T, int N>
MORSE_INLINE Run<T, 2 * N> joined(Run<T, N> low, Run<T, N> high)
{
    const RunTag<T, 2 * N> d;
    if constexpr (Run<T, N>::repeats) {
        const hn::Full128<std::conditional_t<N * sizeof(T) == 8, double, float>> halves;
        return {hn::BitCast(d, hn::InterleaveLower(hn::BitCast(halves, low.v), hn::BitCast(halves, high.v)))};
    } else {
        return {hn::Combine(d, high.v, low.v)};
    }
}

template <class T, int N, class Op>
MORSE_INLINE Run<T, N / 2> of_halves(Run<T, N> a, Op op)
{
    using Half = Run<T, N / 2>;
    const typename Half::D d;
    if constexpr (Half::repeats) {
        const hn::Full128<std::conditional_t<N * sizeof(T) == 16, double, float>> halves;
        return op(Half{a.v}, Half{hn::BitCast(d, hn::Reverse2(halves, hn::BitCast(halves, a.v)))});
    } else {
        return op(Half{hn::LowerHalf(d, a.v)}, Half{hn::UpperHalf(d, a.v)});
    }
}
#endif

/// The first `count` elements at a stride, and zeros after them. Gather instructions are slower than this.
template <int N, class T>
MORSE_INLINE Run<T, N> gather(const T* p, Index stride, Index count = N)
{
    if (count <= 0) {
        return Run<T, N>::filled(0);
    }
    if constexpr (N == 1) {
        return Run<T, 1>::load(p);
    } else {
        const T* high = p + N / 2 * stride;
        if constexpr (N > 4) {
            // Otherwise GCC keeps an offset for each element, and runs out of registers.
            asm("" : "+r"(high));
        }
        return joined(gather<N / 2>(p, stride, count), gather<N / 2>(high, stride, count - N / 2));
    }
}

// Sums of lanes. Each step pairs the lanes that lie half the length apart. Such a tree gives the same bits
// however the lanes are rotated, so a loop may start where its loads are aligned.

/// Combines halves by `op` until N elements remain.
template <int N, class T, int M, class Op>
MORSE_INLINE Run<T, N> halved(Run<T, M> a, Op op)
{
    if constexpr (M == N) {
        return a;
    } else {
        return halved<N>(of_halves(a, op), op);
    }
}

struct Plus {
    template <class Value>
    MORSE_INLINE Value operator()(Value a, Value b) const
    {
        return a + b;
    }
};

/// The sums of the halves of a and of b, alternating.
template <class T>
MORSE_INLINE Run<T> folded(Run<T> a, Run<T> b)
{
#if HWY_TARGET == HWY_SCALAR
    return {{hn::Add(a.v.re, a.v.im), hn::Add(b.v.re, b.v.im)}};
#else
    zip<Real<T>>(a.v, b.v, a.v, b.v);
    return a + b;
#endif
}

/// Combines 2 Half values, and overwrites them. Nested loops would keep them out of registers.
template <int Half, class Value, class Op>
MORSE_INLINE Value tree_of(Value* values, Op op)
{
    if constexpr (Half == 0) {
        return values[0];
    } else {
        MORSE_UNROLL
        for (int k = 0; k < Half; ++k) {
            values[k] = op(values[k], values[k + Half]);
        }
        return tree_of<Half / 2>(values, op);
    }
}

/// The run whose k-th real number is the sum of all lanes of runs[k]. Overwrites them.
template <int N, class T>
MORSE_INLINE Run<T, N> lane_sums(Run<T>* runs)
{
    const auto fold = [](auto a, auto b) MORSE_INLINE_LAMBDA { return folded(a, b); };
    return halved<N>(tree_of<Run<T, N>::reals / 2>(runs, fold), Plus());
}

// Loops

/// Covers `count` < 2 N elements from i with ever shorter runs. Unlike a masked store, each can be forwarded.
template <int N, int Longest, class Body>
MORSE_INLINE void for_short_runs(Index i, Index count, const Body& body)
{
    if constexpr (N >= 1) {
        constexpr int length = std::min(N, Longest);
        if ((count & N) != 0) {
            MORSE_UNROLL
            for (int k = 0; k < N; k += length) {
                body(Count<length>(), i + k);
            }
            i += N;
        }
        for_short_runs<N / 2, Longest>(i, count, body);
    }
}

/// Calls body(Count<N>(), i) for runs that cover [0, n) in order. Long loops align their runs in `written`.
template <class T, class Body>
MORSE_INLINE void for_each_run(Index n, const T* written, const Body& body)
{
    constexpr int W = width<T>;
    Index i = 0;
    if (n >= 6 * W) {
        i = (W - misalignment(written)) % W;
        for_short_runs<W / 2, W>(0, i, body);
    }
    for (; i + 4 * W <= n; i += 4 * W) {
        MORSE_UNROLL
        for (int k = 0; k < 4; ++k) {
            body(Count<W>(), i + k * W);
        }
    }
    for_short_runs<2 * W, W>(i, n - i, body);
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
