// Double-shift bulges: chasing them near the diagonal, and applying their reflections far from it.
#pragma once

#include <utility>

#include "kernels/nonsymmetric.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::bulges {

/// c + a b, or c - a b, for numbers and for packs.
template <bool Subtract = false, class T>
MORSE_INLINE T fused(T a, T b, T c)
{
    if constexpr (is_complex<T>) {
        return {fused<!Subtract>(a.imag(), b.imag(), fused<Subtract>(a.real(), b.real(), c.real())),
                fused<Subtract>(a.real(), b.imag(), fused<Subtract>(a.imag(), b.real(), c.imag()))};
    } else if constexpr (!has_fma) {
        return Subtract ? c - a * b : c + a * b;
    } else if constexpr (sizeof(T) == sizeof(float)) {
        return __builtin_fmaf(Subtract ? -a : a, b, c);
    } else {
        return __builtin_fma(Subtract ? -a : a, b, c);
    }
}

template <bool Subtract = false, class T>
MORSE_INLINE Pack<T> fused(Pack<T> a, Pack<T> b, Pack<T> c)
{
    return mul_add<false, Subtract>(a, b, c);
}

/// (a, b, c) = (a, b, c) P. With the conjugate of P, it applies the adjoint to a column.
template <class V>
MORSE_INLINE void reflect_three(const SmallReflection<V>& P, V& a, V& b, V& c)
{
    const V sum = fused(b, P.v1, fused(c, P.v2, a));
    a = fused<true>(sum, P.t0, a);
    b = fused<true>(sum, P.t1, b);
    c = fused<true>(sum, P.t2, c);
}

template <class T>
MORSE_INLINE SmallReflection<T> conjugate_of(const SmallReflection<T>& P)
{
    return {conjugate(P.v1), conjugate(P.v2), conjugate(P.t0), conjugate(P.t1), conjugate(P.t2)};
}

template <class T>
MORSE_INLINE SmallReflection<Pack<T>> in_all_lanes(const SmallReflection<T>& P)
{
    return {splat(P.v1), splat(P.v2), splat(P.t0), splat(P.t1), splat(P.t2)};
}

template <class T>
MORSE_INLINE Real<T> square(T x)
{
    const Real<T> sum = std::real(x) * std::real(x);
    return is_complex<T> ? fused(std::imag(x), std::imag(x), sum) : sum;
}

template <class T>
MORSE_INLINE Real<T> plus_square(T x, Real<T> sum)
{
    sum = fused(std::real(x), std::real(x), sum);
    return is_complex<T> ? fused(std::imag(x), std::imag(x), sum) : sum;
}

/// Finds the reflection whose adjoint takes (x0, x1, x2) to (beta, 0, 0), and leaves beta in x0.
template <class T>
MORSE_INLINE SmallReflection<T> annihilate(T& x0, T x1, T x2)
{
    using R = Real<T>;
    constexpr auto limit = static_cast<R>(sizeof(R) == 4 ? 0x1p45 : 0x1p400);
    constexpr auto step = static_cast<R>(sizeof(R) == 4 ? 0x1p90 : 0x1p600);
    const R tail = abs1(x1) + abs1(x2);
    if (tail == 0) [[unlikely]] {
        return {T(0), T(0), T(0), T(0), T(0)};
    }
    R unit = 1;
    if (const R size = abs1(x0) + tail; size < 1 / limit || size > limit) [[unlikely]] {
        const R factor = size < 1 ? step : 1 / step;
        unit = size < 1 ? 1 / step : step;
        x0 *= factor;
        x1 *= factor;
        x2 *= factor;
    }
    // The next step waits for this one, so signs are dealt with while the root is taken.
    const R length = std::sqrt(square(x0) + plus_square(x1, square(x2)));
    const R sign = std::copysign(R(1), std::real(x0));
    const T gap = x0 * sign + length;
    x0 = length * (-sign * unit);
    SmallReflection<T> P;
    if constexpr (is_complex<T>) {
        const R inverse = sign / square(gap);
        P.v2 = x2 * conjugate(gap) * inverse;
        P.v1 = x1 * conjugate(gap) * inverse;
    } else {
        P.v2 = x2 * sign / gap;
        P.v1 = x1 * sign / gap;
    }
    P.t0 = gap / length;
    P.t1 = P.t0 * conjugate(P.v1);
    P.t2 = P.t0 * conjugate(P.v2);
    return P;
}

/// Applies P to rows [first, end) of `Size` columns.
template <int Size, class T>
MORSE_INLINE void reflect_rows(const SmallReflection<T>& P, T* h, Index ld, Index first, Index end)
{
    const SmallReflection<Pack<T>> packs = in_all_lanes(P);
    const auto reflect = [&](T * row, const auto& which) HWY_ATTR __attribute__((always_inline))
    {
        Pack<T> a = load(row, which);
        Pack<T> b = load(row + ld, which);
        Pack<T> c = Size == 3 ? load(row + 2 * ld, which) : zero<T>();
        reflect_three(packs, a, b, c);
        store(a, row, which);
        store(b, row + ld, which);
        if constexpr (Size == 3) {
            store(c, row + 2 * ld, which);
        }
    };
    for (; first + lanes<T> <= end; first += lanes<T>) {
        reflect(h + first, Whole{});
    }
    if constexpr (HWY_TARGET == HWY_AVX3) {
        reflect(h + first, Part<T>(end - first));
    } else {
        for (T* row = h + first; row < h + end; ++row) {
            T none = 0;
            reflect_three(P, row[0], row[ld], Size == 3 ? row[2 * ld] : none);
        }
    }
}

/// Applies the adjoint of P to three rows of `count` columns, as a real matrix whose columns are short
/// vectors. A fourth row may be rewritten unchanged.
template <class T>
MORSE_INLINE void reflect_columns(const SmallReflection<T>& P, T* h, Index ld, Index count)
{
    using R = Real<T>;
    constexpr int reals = 3 * parts<T>;
    const hn::CappedTag<R, 4 * parts<T>> d;
    using V = hn::Vec<decltype(d)>;
    constexpr auto length = static_cast<int>(hn::MaxLanes(decltype(d)()));
    constexpr int vectors = (reals + length - 1) / length;
    const T t[3] = {P.t0, P.t1, P.t2};
    const T v[3] = {T(1), P.v1, P.v2};

    V change[vectors][reals];
    MORSE_UNROLL
    for (int i = 0; i < vectors; ++i) {
        // u = conj(t), and i u.
        V u = hn::Zero(d);
        V turned = u;
        MORSE_UNROLL
        for (int r = std::min(reals, (i + 1) * length) - 1; r >= i * length; --r) {
            const T element = t[r / parts<T>];
            const bool is_real = r % parts<T> == 0;
            const auto upto = hn::FirstN(d, static_cast<std::size_t>(r % length) + 1);
            u = hn::IfThenElse(upto, hn::Set(d, is_real ? std::real(element) : -std::imag(element)), u);
            turned =
                hn::IfThenElse(upto, hn::Set(d, is_real ? std::imag(element) : std::real(element)), turned);
        }
        MORSE_UNROLL
        for (int k = 0; k < 3; ++k) {
            const V re = hn::Set(d, std::real(v[k]));
            if constexpr (is_complex<T>) {
                const V im = hn::Set(d, std::imag(v[k]));
                change[i][2 * k] = k == 0 ? u : hn::NegMulAdd(turned, im, hn::Mul(u, re));
                change[i][2 * k + 1] = k == 0 ? turned : hn::MulAdd(u, im, hn::Mul(turned, re));
            } else {
                change[i][k] = hn::Mul(u, re);
            }
        }
    }
    for (; count > 0; --count, h += ld) {
        R* column = reinterpret_cast<R*>(h);
        V sums[vectors];
        MORSE_UNROLL
        for (int i = 0; i < vectors; ++i) {
            sums[i] = hn::LoadU(d, column + i * length);
            MORSE_UNROLL
            for (int r = 0; r < reals; ++r) {
                sums[i] = hn::NegMulAdd(change[i][r], hn::Set(d, column[r]), sums[i]);
            }
        }
        MORSE_UNROLL
        for (int i = 0; i < vectors; ++i) {
            hn::StoreU(sums[i], d, column + i * length);
        }
    }
}

/// What the step at p needs soonest, kept in registers: rows p to p + 2 of columns p - 1 to p + 1.
template <class T>
struct Bulge {
    T x[3];
    T a[3];
    T b[3];
};

/// The step at p, where `h` is element (p, p). `next` is element (p + 3, p + 2).
template <class T>
MORSE_INLINE void advance(Bulge<T>& bulge, const SmallReflection<T>& P, T* h, Index ld, T next)
{
    auto& [x, a, b] = bulge;
    T c[3] = {h[2 * ld], h[2 * ld + 1], h[2 * ld + 2]};
    const SmallReflection<T> adjoint = conjugate_of(P);
    reflect_three(adjoint, a[0], a[1], a[2]);
    reflect_three(adjoint, b[0], b[1], b[2]);
    reflect_three(adjoint, c[0], c[1], c[2]);
    MORSE_UNROLL
    for (int i = 2; i >= 0; --i) {
        reflect_three(P, a[i], b[i], c[i]);
    }
    h[0] = a[0];
    h[ld] = b[0];
    h[2 * ld] = c[0];
    const T sum = -next * P.v2;
    bulge = {{a[1], a[2], sum * P.t0}, {b[1], b[2], sum * P.t1}, {c[1], c[2], fused(sum, P.t2, next)}};
}

/// The last step, which has two rows.
template <class T>
MORSE_INLINE SmallReflection<T> leave(Bulge<T>& bulge, T* h, Index ld, Index rows_above, Index columns)
{
    auto& [x, a, b] = bulge;
    const SmallReflection<T> P = annihilate(x[0], x[1], T(0));
    const SmallReflection<T> adjoint = conjugate_of(P);
    const auto reflect_two = [](const SmallReflection<T>& Q, T& first, T& second) HWY_ATTR {
        const T sum = fused(second, Q.v1, first);
        first = fused<true>(sum, Q.t0, first);
        second = fused<true>(sum, Q.t1, second);
    };
    reflect_two(adjoint, a[0], a[1]);
    reflect_two(adjoint, b[0], b[1]);
    h[-ld] = x[0];
    MORSE_UNROLL
    for (int i = 0; i < 2; ++i) {
        reflect_two(P, a[i], b[i]);
        h[i] = a[i];
        h[ld + i] = b[i];
    }
    for (Index j = 2; j < columns; ++j) {
        reflect_two(adjoint, h[j * ld], h[j * ld + 1]);
    }
    reflect_rows<2>(P, h, ld, -rows_above, 0);
    return P;
}

template <class T>
MORSE_INLINE void chase_bulge(const Wave<T>& wave, Index number, T* H, Index ld, Span window)
{
    const Span block = wave.block;
    const Span path = wave.path(number);
    SmallReflection<T>* record = wave.reflection(number, path.first);
    Index p = path.first;
    T* h = H + p * (ld + 1);
    Bulge<T> bulge{};
    MORSE_UNROLL
    for (int i = 0; i < 3; ++i) {
        if (p + i < block.end) {
            bulge.a[i] = std::exchange(h[i], T(0));
            bulge.b[i] = h[ld + i];
            bulge.x[i] = p > block.first ? std::exchange(h[i - ld], T(0)) : T(0);
        }
    }
    if (p == block.first) {
        wave.shifts[number].first_column(bulge.a, bulge.b, bulge.x);
    }
    for (const Index end = std::min(path.end, block.end - 2); p < end; ++p, h += ld + 1) {
        const SmallReflection<T> P = annihilate(bulge.x[0], bulge.x[1], bulge.x[2]);
        if (p > block.first) {
            h[-ld] = bulge.x[0];
        }
        advance(bulge, P, h, ld, p + 3 < block.end ? h[2 * ld + 3] : T(0));
        reflect_columns(P, h + 3 * ld, ld, window.end - p - 3);
        reflect_rows<3>(P, h, ld, window.first - p, 0);
        // Copied whole, it would pass through memory.
        *record++ = {P.v1, P.v2, P.t0, P.t1, P.t2};
    }
    if (p < path.end) {
        *record = leave(bulge, h, ld, p - window.first, window.end - p);
        return;
    }
    MORSE_UNROLL
    for (int i = 0; i < 3; ++i) {
        if (p + i < block.end) {
            h[i - ld] = bulge.x[i];
            h[i] = bulge.a[i];
            h[ld + i] = bulge.b[i];
        }
    }
}

template <class T>
__attribute__((flatten)) void chase(const Wave<T>& wave, const Matrix<T>& H, Span window)
{
    for (Index bulge = 0; bulge < wave.bulges; ++bulge) {
        if (!wave.path(bulge).empty()) {
            chase_bulge(wave, bulge, H.data, H.col_stride, window);
        }
    }
}

/// Brings a column-major matrix into the cache, a line at a time. It is never accessed.
class Fetcher {
public:
    template <class T>
    MORSE_INLINE explicit Fetcher(const Matrix<const T>& A)
        : column_(reinterpret_cast<const char*>(A.data)), bytes_(A.rows * Index{sizeof(T)}),
          stride_(A.col_stride * Index{sizeof(T)}), left_(A.cols)
    {
    }

    MORSE_INLINE void fetch_line()
    {
        if (left_ > 0) {
            __builtin_prefetch(column_ + std::min(offset_, bytes_ - 1), 1, 2);
            const bool is_done = offset_ >= bytes_;
            offset_ = is_done ? 0 : offset_ + 64;
            column_ += is_done ? stride_ : 0;
            left_ -= is_done ? 1 : 0;
        }
    }

private:
    const char* column_;
    Index bytes_;
    Index stride_;
    Index left_;
    Index offset_ = 0;
};

/// Enough to hide the latency of one reflection, as far as the registers allow.
template <class T>
inline constexpr int strip_packs = (vector_registers == 32 ? 6 : 4) / parts<T>;

/// Two columns stay in registers, so a reflection costs one load and one store for five multiply-adds.
template <class T, int Packs = strip_packs<T>>
void reflect_strip(const Wave<T>& wave, const Slivers<T>& strip, const Matrix<const T>& upcoming)
{
    constexpr Index width = Packs * lanes<T>;
    constexpr Index step = width * parts<T>;
    if constexpr (Packs > 1) {
        if (strip.width < width) {
            reflect_strip<T, Packs - 1>(wave, strip, upcoming);
            return;
        }
    }
    Fetcher fetcher(upcoming);
    for (Index bulge = 0; bulge < wave.bulges; ++bulge) {
        const Span path = wave.path(bulge);
        if (path.empty()) {
            continue;
        }
        Real<T>* column = strip.data + (path.first - wave.reach().first) * step;
        Pack<T> a[Packs];
        Pack<T> b[Packs];
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            a[v] = load_split<T>(column + v * lanes<T>, width);
            b[v] = load_split<T>(column + step + v * lanes<T>, width);
        }
        const SmallReflection<T>* record = wave.reflection(bulge, path.first);
        for (Index left = path.size(); left > 0; --left, column += step) {
            const SmallReflection<Pack<T>> P = in_all_lanes(*record++);
            fetcher.fetch_line();
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                Pack<T> c = load_split<T>(column + 2 * step + v * lanes<T>, width);
                reflect_three(P, a[v], b[v], c);
                store_split(a[v], column + v * lanes<T>, width);
                a[v] = b[v];
                b[v] = c;
            }
        }
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            store_split(a[v], column + v * lanes<T>, width);
            store_split(b[v], column + step + v * lanes<T>, width);
        }
    }
}

} // namespace morse::kernels::MORSE_TARGET::bulges
HWY_AFTER_NAMESPACE();
