// Run<T, N>: N consecutive elements in one register, laid out as in memory.
//
// Levels 1 and 2 use each element once, so splitting complex numbers into a Pack would cost more than the
// arithmetic. An operation rounds alike at every N, so shorter runs can serve edges and strides.
// The rules at the top of simd.hpp apply here too.
#pragma once

#include <bit>
#include <cstdint>

#include "kernels/simd.hpp"

#define MORSE_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Elements in the longest run.
template <class T>
inline constexpr int width = std::max<int>(1, lanes<T> / parts<T>);

/// Hands a generic lambda its run length, or its number of columns.
template <int N>
struct Count {
};

#if HWY_TARGET == HWY_SCALAR
// With one lane, a complex number takes two vectors.
template <class R>
struct PairTag {
};
template <class R>
struct Pair {
    Vec<R> re;
    Vec<R> im;
};
template <class R>
Pair<R> Set(PairTag<R> /*tag*/, R x)
{
    return {hn::Set(Tag<R>(), x), hn::Set(Tag<R>(), x)};
}
template <class R>
Pair<R> LoadU(PairTag<R> /*tag*/, const R* p)
{
    return {hn::LoadU(Tag<R>(), p), hn::LoadU(Tag<R>(), p + 1)};
}
template <class R>
void StoreU(Pair<R> x, PairTag<R> /*tag*/, R* p)
{
    hn::StoreU(x.re, Tag<R>(), p);
    hn::StoreU(x.im, Tag<R>(), p + 1);
}
template <class R>
Pair<R> Reverse2(PairTag<R> /*tag*/, Pair<R> x)
{
    return {x.im, x.re};
}
template <class R>
R GetLane(Pair<R> x)
{
    return hn::GetLane(x.re);
}
template <class Op, class... R>
auto lanewise(Op op, Pair<R>... x)
{
    return Pair<std::common_type_t<R...>>{op(x.re...), op(x.im...)};
}
template <class T, int N>
using RunTag = std::conditional_t<is_complex<T>, PairTag<Real<T>>, Tag<T>>;
#else
/// A run shorter than 16 bytes repeats to fill them, so that its spare lanes raise no flags of their own.
template <class T, int N>
using RunTag = hn::CappedTag<Real<T>, std::max<std::size_t>(N * sizeof(T), 16) / sizeof(Real<T>)>;
#endif

template <class Op, class... V>
MORSE_INLINE auto lanewise(Op op, V... x)
{
    return op(x...);
}

template <class T, int N = width<T>>
struct Run {
    using R = Real<T>;
    using D = RunTag<T, N>;
    static constexpr int reals = N * parts<T>;
    static constexpr bool repeats = HWY_TARGET != HWY_SCALAR && N * sizeof(T) < 16;

    decltype(Set(D(), R())) v;

    /// Every real and imaginary part is x.
    static MORSE_INLINE Run filled(R x) { return {Set(D(), x)}; }

    static MORSE_INLINE Run load(const T* p)
    {
        const Run run = load_reals(reinterpret_cast<const R*>(p));
        return is_complex<T> ? run.held() : run;
    }

    /// For a loaded run that has two uses, since GCC would load it for each.
    MORSE_INLINE Run held() const
    {
        Run run = *this;
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
        asm("" : "+v"(run.v.raw));
#endif
        return run;
    }

    static MORSE_INLINE Run load_reals(const R* p)
    {
        if constexpr (!repeats) {
            return {LoadU(D(), p)};
        } else if constexpr (reals == 1) {
            return filled(*p);
        } else {
            double pair;
            std::memcpy(&pair, p, sizeof pair);
            return {hn::BitCast(D(), hn::Set(hn::Repartition<double, D>(), pair))};
        }
    }

    MORSE_INLINE void store(T* p) const
    {
        using Short [[maybe_unused]] = hn::CappedTag<R, reals>;
        if constexpr (repeats && N * sizeof(T) == 4) {
            hn::StoreU(hn::LowerHalf(hn::LowerHalf(v)), Short(), reinterpret_cast<R*>(p));
        } else if constexpr (repeats) {
            hn::StoreU(hn::LowerHalf(v), Short(), reinterpret_cast<R*>(p));
        } else {
            StoreU(v, D(), reinterpret_cast<R*>(p));
        }
    }

    MORSE_INLINE R first_real() const
    {
        return GetLane(v);
    }
};

// Arithmetic on each real and imaginary part by itself

template <class T, int N>
MORSE_INLINE Run<T, N> operator+(Run<T, N> a, Run<T, N> b)
{
    return {lanewise([](auto x, auto y) MORSE_INLINE_LAMBDA { return hn::Add(x, y); }, a.v, b.v)};
}

template <class T, int N>
MORSE_INLINE Run<T, N> operator-(Run<T, N> a, Run<T, N> b)
{
    return {lanewise([](auto x, auto y) MORSE_INLINE_LAMBDA { return hn::Sub(x, y); }, a.v, b.v)};
}

template <class T, int N>
MORSE_INLINE Run<T, N> operator*(Run<T, N> a, Run<T, N> b)
{
    return {lanewise([](auto x, auto y) MORSE_INLINE_LAMBDA { return hn::Mul(x, y); }, a.v, b.v)};
}

template <class T, int N>
MORSE_INLINE Run<T, N> operator/(Run<T, N> a, Run<T, N> b)
{
    return {lanewise([](auto x, auto y) MORSE_INLINE_LAMBDA { return hn::Div(x, y); }, a.v, b.v)};
}

/// c + a b, or c - a b.
template <bool Subtract = false, class T, int N>
MORSE_INLINE Run<T, N> fused(Run<T, N> a, Run<T, N> b, Run<T, N> c)
{
    return {lanewise([](auto x, auto y, auto z) MORSE_INLINE_LAMBDA { return accumulate<Subtract>(x, y, z); },
                     a.v, b.v, c.v)};
}

template <class T, int N>
MORSE_INLINE Run<T, N> absolute(Run<T, N> a)
{
    return {lanewise([](auto x) MORSE_INLINE_LAMBDA { return hn::Abs(x); }, a.v)};
}

inline constexpr bool is_x86_vector = HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR;

/// The larger; b where a is a NaN.
template <class T, int N>
MORSE_INLINE Run<T, N> larger(Run<T, N> a, Run<T, N> b)
{
    const auto choose = [](auto x, auto y) MORSE_INLINE_LAMBDA {
        return is_x86_vector ? hn::Max(x, y) : hn::IfThenElse(hn::Gt(x, y), x, y);
    };
    return {lanewise(choose, a.v, b.v)};
}

/// The smaller; b where a is a NaN.
template <class T, int N>
MORSE_INLINE Run<T, N> smaller(Run<T, N> a, Run<T, N> b)
{
    const auto choose = [](auto x, auto y) MORSE_INLINE_LAMBDA {
        return is_x86_vector ? hn::Min(x, y) : hn::IfThenElse(hn::Lt(x, y), x, y);
    };
    return {lanewise(choose, a.v, b.v)};
}

// Complex arithmetic

/// Exchanges the real and imaginary parts.
template <class T, int N>
MORSE_INLINE Run<T, N> swapped(Run<T, N> a)
{
    return {Reverse2(RunTag<T, N>(), a.v)};
}

template <class T>
MORSE_INLINE T value_of(Run<T, 1> a)
{
    if constexpr (is_complex<T>) {
        return {a.first_real(), swapped(a).first_real()};
    } else {
        return a.first_real();
    }
}

template <class R>
alignas(64) inline constexpr R part_signs[3][16] = {{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
                                                    {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1},
                                                    {-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1}};

/// A run times this is its conjugate if `conj`, or else itself. Conjugation thus needs no further kernels.
template <class T, int N = width<T>>
MORSE_INLINE Run<T, N> conjugator(bool conj)
{
    return Run<T, N>::load_reals(part_signs<Real<T>>[conj ? 1 : 0]);
}

/// The first N elements of a run whose elements are all equal.
template <int N, class T, int M>
MORSE_INLINE Run<T, N> shortened(Run<T, M> a)
{
    if constexpr (std::is_same_v<RunTag<T, N>, RunTag<T, M>>) {
        return {a.v};
    } else {
        return shortened<N>(Run<T, M / 2>{hn::LowerHalf(RunTag<T, M / 2>(), a.v)});
    }
}

/// A scalar, ready to multiply runs of up to M elements, or their conjugates.
template <class T, int M = width<T>>
class Factor {
public:
    MORSE_INLINE explicit Factor(const T& value, bool conjugate_runs = false)
        : straight_(Run<T, M>::filled(std::real(value))), crossed_(Run<T, M>::filled(std::imag(value)))
    {
        if constexpr (is_complex<T>) {
            straight_ = conjugate_runs ? straight_ * conjugator<T, M>(true) : straight_;
            crossed_ = conjugate_runs ? crossed_ : crossed_ * Run<T, M>::load_reals(part_signs<Real<T>>[2]);
        }
    }

    template <int N>
    MORSE_INLINE Run<T, N> times(Run<T, N> x) const
    {
        return add_crossed<false>(x, x * shortened<N>(straight_));
    }

    /// y + value x, or y - value x.
    template <bool Subtract = false, int N>
    MORSE_INLINE Run<T, N> times_plus(Run<T, N> x, Run<T, N> y) const
    {
        return add_crossed<Subtract>(x, fused<Subtract>(x, shortened<N>(straight_), y));
    }

private:
    template <bool Subtract, int N>
    MORSE_INLINE Run<T, N> add_crossed(Run<T, N> x, Run<T, N> y) const
    {
        if constexpr (is_complex<T>) {
            return fused<Subtract>(swapped(x), shortened<N>(crossed_), y);
        } else {
            return y;
        }
    }

    Run<T, M> straight_;
    Run<T, M> crossed_;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
