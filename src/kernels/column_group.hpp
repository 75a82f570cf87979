// A few neighbouring columns, read together so that each run of a vector serves them all.
// The rules at the top of simd.hpp apply here too.
#pragma once

#include "kernels/level2.hpp"
#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Columns in a full group: eight chains of multiply-adds.
template <class T>
inline constexpr int group_size = 8 / parts<T>;

/// Calls body(Count<G>(), j) for full groups, and then for ever smaller ones, that cover [j, cols).
template <int G, class Body>
MORSE_INLINE void for_each_group(Index j, Index cols, const Body& body)
{
    for (; j + G <= cols; j += G) {
        body(Count<G>(), j);
    }
    if constexpr (G > 1) {
        for_each_group<G / 2>(j, cols, body);
    }
}

/// The same groups, last first.
template <int G, class Body>
MORSE_INLINE void for_each_group_backward(Index first, Index cols, const Body& body)
{
    const Index end = first + ((cols - first) & -G);
    if constexpr (G > 1) {
        for_each_group_backward<G / 2>(end, cols, body);
    }
    for (Index j = end - G; j >= first; j -= G) {
        body(Count<G>(), j);
    }
}

/// The lanes of a run that exist, where they are the same in every column.
template <class Lanes>
struct Level {
    Lanes lanes;

    MORSE_INLINE Lanes in_any() const { return lanes; }
    MORSE_INLINE Lanes in_column(int /*c*/) const { return lanes; }
};

/// The lanes of a run that exist, where the edge of a band or triangle crosses it.
template <class T, int G>
struct Stairs {
    Some rows;
    std::uint32_t band; ///< The first column's elements, from G before the run.

    MORSE_INLINE Some in_any() const { return rows; }
    MORSE_INLINE Some in_column(int c) const { return {band >> (G - c) * parts<T> & rows.bits}; }
};

template <class T, int G>
class ColumnGroup {
public:
    MORSE_INLINE ColumnGroup(const Columns<const T>& A, Index j) : top_(j - A.above), bottom_(j + A.below + 1)
    {
        columns_[0] = A.column(j);
        Index ld = A.ld + A.growth * j;
        MORSE_UNROLL
        for (int c = 1; c < G; ++c, ld += A.growth) {
            columns_[c] = columns_[c - 1] + ld;
        }
    }

    MORSE_INLINE const T* operator[](int c) const { return columns_[c]; }

    /// Calls step(i, lanes) for each run that holds elements among `rows`. Runs start where i + shift is a
    /// multiple of the width.
    template <class Step>
    MORSE_INLINE void sweep(Span rows, Index shift, const Step& step) const
    {
        constexpr int W = width<T>;
        const Span any = rows.within({top_, bottom_ + G - 1});
        const Span all = rows.within({top_ + G - 1, bottom_});
        Index i = ((any.first + shift) & -W) - shift;
        while (i < any.end) {
            if (i >= all.first) {
                for (; i + W <= all.end; i += W) {
                    step(i, Level<Whole>());
                }
                if (all.end == any.end) {
                    if (i < all.end) {
                        step(i, Level<Some>{{(std::uint32_t{1} << (all.end - i) * parts<T>)-1}});
                    }
                    return;
                }
            }
            const std::uint32_t band =
                leading_bits<T>(bottom_ - i + G, W + G) & ~leading_bits<T>(top_ - i + G, W + G);
            step(i, Stairs<T, G>{elements<T>(rows.first - i, rows.end - i), band});
            i += W;
        }
    }

private:
    const T* columns_[G];
    Index top_;    ///< Where the band starts in the first column, even if outside the matrix.
    Index bottom_; ///< Where it ends.
};

/// The sum of x[c] times column c, one run at a time.
template <class T, int G>
class Combination {
public:
    MORSE_INLINE Combination(const T* x, bool conj)
    {
        MORSE_UNROLL
        for (int k = 0; k < G * parts<T>; ++k) {
            factors_[k] = Run<T>::filled(reinterpret_cast<const Real<T>*>(x)[k]);
        }
        if constexpr (is_complex<T>) {
            signs_[0] = conjugator<T>(conj);
            signs_[1] = swapped(conjugator<T>(!conj));
        }
    }

    /// Each run starts from zero, so that no chain of dependent operations leads from group to group.
    template <class Lanes>
    MORSE_INLINE void add(int c, Run<T> a, Lanes lanes)
    {
        MORSE_UNROLL
        for (int p = 0; p < parts<T>; ++p) {
            sums_[p] = fused(a, factors_[c * parts<T> + p], c == 0 ? Run<T>::filled(0) : sums_[p], lanes);
        }
    }

    MORSE_INLINE void add_to(T* sums) const
    {
        if constexpr (is_complex<T>) {
            (fused(swapped(sums_[1]), signs_[1], sums_[0] * signs_[0]) + load_run(sums)).store(sums);
        } else {
            (sums_[0] + load_run(sums)).store(sums);
        }
    }

private:
    Run<T> factors_[G * parts<T>];
    Run<T> signs_[2]{};
    Run<T> sums_[parts<T>]{};
};

/// The product of each column with x.
template <class T, int G>
class Dots {
public:
    template <class Lanes>
    MORSE_INLINE void add(int c, Run<T> a, Run<T> x, Lanes lanes)
    {
        sums_[c * parts<T>] = fused(a, x, sums_[c * parts<T>], lanes);
        if constexpr (is_complex<T>) {
            sums_[2 * c + 1] = fused(a, swapped(x), sums_[2 * c + 1], lanes);
        }
    }

    MORSE_INLINE void store(T* dots, bool conj)
    {
        if constexpr (is_complex<T>) {
            MORSE_UNROLL
            for (int c = 0; c < G; ++c) {
                sums_[2 * c] = sums_[2 * c] * conjugator<T>(!conj);
                sums_[2 * c + 1] = sums_[2 * c + 1] * conjugator<T>(conj);
            }
        }
        constexpr int N = std::min(G, width<T>);
        MORSE_UNROLL
        for (int c = 0; c < G; c += N) {
            lane_sums<N>(sums_ + c * parts<T>).store(dots + c);
        }
    }

private:
    Run<T> sums_[G * parts<T>]{};
};

/// sums[rows] += the columns times x[0, G). Rewrites the rest of each run that it touches.
template <class T, int G>
MORSE_INLINE void add_columns(const ColumnGroup<T, G>& group, bool conj, Span rows, Index shift, const T* x,
                              T* sums)
{
    Combination<T, G> combination(x, conj);
    group.sweep(rows, shift, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            combination.add(c, load_run(group[c] + i, lanes.in_column(c)), lanes.in_column(c));
        }
        combination.add_to(sums + i);
    });
}

/// dots[0, G) = the products of the columns with x[rows].
template <class T, int G>
MORSE_INLINE void dot_columns(const ColumnGroup<T, G>& group, bool conj, Span rows, Index shift, const T* x,
                              T* dots)
{
    Dots<T, G> sums;
    group.sweep(rows, shift, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
        const Run<T> x_run = load_run(x + i, lanes.in_any());
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            sums.add(c, load_run(group[c] + i, lanes.in_column(c)), x_run, lanes.in_column(c));
        }
    });
    sums.store(dots, conj);
}

template <class T>
MORSE_INLINE void clear_sums(T* sums, Index count)
{
    for (Index i = 0; i < count; i += width<T>) {
        Run<T>::filled(0).store(sums + i);
        // Keeps the loop from becoming a call to memset, whose stores are not the size of the loads.
        asm("" : "+r"(i));
    }
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
