// Solves with the interchanges and multipliers of a band's LU factors, for one right-hand side.
#pragma once

#include "kernels/band_square.hpp"
#include "kernels/level2.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

template <class T>
MORSE_INLINE Vec<T> splat_index(Index i)
{
    return hn::Set(Tag<T>(), static_cast<Real<T>>(i));
}

template <class T>
MORSE_INLINE Vec<T> lane_numbers()
{
    static constexpr Real<T> numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return hn::LoadU(Tag<T>(), numbers);
}

/// The packs of x start at fixed rows and interchanges are blends, so each load matches one earlier store.
template <class T>
HWY_NOINLINE void eliminate_forward(const Band<const T>& LU, const std::int32_t* ipiv, T* x, Span columns)
{
    constexpr Index side = lanes<T>;
    const Index n = LU.matrix.rows;
    const Index kl = LU.below;
    const Index ld = LU.matrix.col_stride;
    const T* column = LU.matrix.data + columns.first * ld;
    for (Index j = columns.first; j < std::min(columns.end, n - 1); ++j, column += ld) {
        const Index first = j & -side;
        const Index end = std::min(n, j + kl + 1);
        const Pack<T> u = splat(x[ipiv[j] - 1]);
        const Pack<T> top = splat(x[j]);
        const Vec<T> at_pivot = splat_index<T>(ipiv[j] - 1 - first);
        Vec<T> rows = lane_numbers<T>();
        const auto updated = [&](Index i, const auto& in_column, const auto& in_x) MORSE_INLINE_LAMBDA {
            const Pack<T> swapped = choose<T>(hn::Eq(rows, at_pivot), top, load(x + i, in_x));
            rows = hn::Add(rows, splat_index<T>(side));
            return mul_sub(load(column + i, in_column), u, swapped);
        };
        // Solved elements keep their values, even beside an infinity.
        const auto at_edge = [&](Index i, const auto& in_x) MORSE_INLINE_LAMBDA {
            const Pack<T> solved = choose<T>(first_lanes<T>(j - i), load(x + i, in_x), u);
            store(choose<T>(first_lanes<T>(j + 1 - i), solved, updated(i, Part<T>(j + 1 - i, end - i), in_x)),
                  x + i, in_x);
        };
        for (Index i = first; i < end; i += side) {
            MORSE_UNROLL
            for (int part = 0; part < parts<T>; ++part) {
                __builtin_prefetch(column + 8 * (ld + 1) + i + part * side / 2);
            }
            if (i > first && i + side <= end) {
                store(updated(i, Whole{}, Whole{}), x + i);
            } else if (i + side <= n) {
                at_edge(i, Whole{});
            } else {
                at_edge(i, Part<T>(n - i));
            }
        }
    }
}

/// As eliminate_forward, for the transposed view.
template <class T>
void eliminate_backward(const Band<const T>& LU, const std::int32_t* ipiv, T* x)
{
    constexpr Index side = lanes<T>;
    const Index n = LU.matrix.rows;
    const Band<const T> L{LU.matrix.transposed(), LU.above, 0, false};
    const auto replace = [=](Index i, Pack<T> value) MORSE_INLINE_LAMBDA {
        T* const pack = x + (i & -side);
        const auto lane = hn::Eq(lane_numbers<T>(), splat_index<T>(i & (side - 1)));
        (i | (side - 1)) < n ? store(choose<T>(lane, value, load(pack)), pack) : store_first(value, x + i);
    };
    for (Index j = n - 2; j >= 0; --j) {
        const T* const column = L.matrix.data + j * L.matrix.col_stride;
        const Index end = std::min(n, j + L.below + 1);
        prefetch_column(L, j - 8);
        Pack<T> sums[2] = {zero<T>(), zero<T>()};
        for (Index i = (end - 1) & -side; i + side > j + 1; i -= side) {
            const bool is_inside = i > j && i + side <= end;
            const Pack<T> l = is_inside ? load(column + i) : load(column + i, Part<T>(j + 1 - i, end - i));
            const Pack<T> known = i + side <= n ? load(x + i) : load(x + i, Part<T>(n - i));
            const Pack<T> sum = L.matrix.conj ? mul_add<true>(known, l, sums[0]) : mul_add(known, l, sums[0]);
            sums[0] = sums[1];
            sums[1] = sum;
        }
        const Index p = ipiv[j] - 1;
        const Pack<T> result = splat(x[j] - sum_of_lanes(add(sums[0], sums[1])));
        replace(j, splat(x[p]));
        replace(p, result);
    }
}

template <class T>
void eliminate(const Band<const T>& LU, const std::int32_t* ipiv, T* x)
{
    LU.by_rows ? eliminate_backward(LU, ipiv, x) : eliminate_forward(LU, ipiv, x, {0, LU.matrix.rows});
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
