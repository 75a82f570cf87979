// Matrices whose elements are packs: each lane belongs to another member of a batch.
#pragma once

#include "kernels/batch.hpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

template <class T>
struct Interleaved {
    Pack<T>* data;
    Index row_stride;
    Index col_stride;

    MORSE_INLINE Pack<T>& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
    MORSE_INLINE Interleaved from(Index i, Index j) const { return {&(*this)(i, j), row_stride, col_stride}; }
    MORSE_INLINE Interleaved transposed() const { return {data, col_stride, row_stride}; }
};

/// Gathers `length` numbers from each of `count` members, as whole squares. Spare lanes repeat the last
/// member, so that they raise no flag of their own.
template <class R>
HWY_NOINLINE void interleave(const R* from, Index stride, Index count, Index length, Vec<R>* to)
{
    for (Index i = 0; i < length; i += lanes<R>) {
        const LaneRange<R> range(0, length - i);
        Vec<R> square[lanes<R>];
        const R* member = from + i;
        MORSE_UNROLL
        for (int lane = 0; lane < lanes<R>; ++lane) {
            square[lane] = range.load(member);
            member += lane + 1 < count ? stride : 0;
        }
        transpose<R>(square);
        MORSE_UNROLL
        for (int lane = 0; lane < lanes<R>; ++lane) {
            to[i + lane] = square[lane];
        }
    }
}

/// The reverse, for the lanes whose bits are in `members`.
template <class R>
HWY_NOINLINE void deinterleave(const Vec<R>* from, Index length, std::uint32_t members, R* to, Index stride)
{
    for (Index i = 0; i < length; i += lanes<R>) {
        const LaneRange<R> range(0, length - i);
        Vec<R> square[lanes<R>];
        MORSE_UNROLL
        for (int lane = 0; lane < lanes<R>; ++lane) {
            square[lane] = from[i + lane];
        }
        transpose<R>(square);
        MORSE_UNROLL
        for (int lane = 0; lane < lanes<R>; ++lane) {
            if ((members >> lane & 1U) != 0) {
                range.store(square[lane], to + i + lane * stride);
            }
        }
    }
}

/// c - the sum of A(0, k) x(k, 0), or of A(0, k) conj(x(k, 0)), over `depth` values of k.
template <bool ConjugateX = false, class T>
MORSE_INLINE Pack<T> minus_dot(Pack<T> c, Interleaved<T> A, Interleaved<T> x, Index depth)
{
    for (Index k = 0; k < depth; ++k) {
        c = mul_sub<ConjugateX>(A(0, k), x(k, 0), c);
    }
    return c;
}

/// minus_dot() for `rows` rows of A and of the column y.
template <bool ConjugateX = false, class T>
MORSE_INLINE void subtract_product(Interleaved<T> y, Interleaved<T> A, Interleaved<T> x, Index rows,
                                   Index depth)
{
    constexpr int together = 4;
    Index i = 0;
    for (; i + together <= rows; i += together) {
        Pack<T> sums[together];
        MORSE_UNROLL
        for (int r = 0; r < together; ++r) {
            sums[r] = y(i + r, 0);
        }
        for (Index k = 0; k < depth; ++k) {
            MORSE_UNROLL
            for (int r = 0; r < together; ++r) {
                sums[r] = mul_sub<ConjugateX>(A(i + r, k), x(k, 0), sums[r]);
            }
        }
        MORSE_UNROLL
        for (int r = 0; r < together; ++r) {
            y(i + r, 0) = sums[r];
        }
    }
    for (; i < rows; ++i) {
        y(i, 0) = minus_dot<ConjugateX>(y(i, 0), A.from(i, 0), x, depth);
    }
}

/// Swaps row k of A with each lane's own choice of row, from k to `rows`. No branch depends on the choices.
template <class T>
MORSE_INLINE void interchange(Interleaved<T> A, Index rows, Index cols, Index k, Vec<T> choices)
{
    using R = Real<T>;
    const Tag<T> d;
    const bool by_lane = rows - k - 1 > lanes<T>;
    R chosen[lanes<T>];
    hn::StoreU(choices, d, chosen);
    for (Index step = 0; step < (by_lane ? lanes<T> : rows - k - 1); ++step) {
        const Index other = by_lane ? static_cast<Index>(chosen[step]) : k + 1 + step;
        const auto mask = by_lane ? hn::Eq(hn::Iota(d, 0), hn::Set(d, static_cast<R>(step)))
                                  : hn::Eq(choices, hn::Set(d, static_cast<R>(other)));
        for (Index j = 0; j < cols; ++j) {
            const Pack<T> a = A(k, j);
            const Pack<T> b = A(other, j);
            A(k, j) = choose(mask, b, a);
            A(other, j) = choose(mask, a, b);
        }
    }
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
