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
template <int G, int Divisor = 2, class Body>
MORSE_INLINE void for_each_group(Index j, Index cols, const Body& body)
{
    for (; j + G <= cols; j += G) {
        body(Count<G>(), j);
    }
    if constexpr (G > 1) {
        for_each_group<G / Divisor, Divisor>(j, cols, body);
    }
}

/// The same groups, last first.
template <int G, int Divisor, class Body>
MORSE_INLINE void for_each_group_backward(Index first, Index cols, const Body& body)
{
    const Index end = first + ((cols - first) & -G);
    if constexpr (G > 1) {
        for_each_group_backward<G / Divisor, Divisor>(end, cols, body);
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

/// G columns, `spacing` apart, in which all the rows that are read exist.
template <class T, int G>
class DenseGroup {
public:
    /// In packed storage, the spacing changes by `growth` at each column.
    MORSE_INLINE DenseGroup(const T* first, Index spacing, Index growth = 0)
    {
        MORSE_UNROLL
        for (int c = 0; c < G; ++c, first += spacing, spacing += growth) {
            // Otherwise GCC gives the loop over groups a counter for each column, and runs out of registers.
            asm("" : "+r"(first));
            columns_[c] = first;
        }
    }

    MORSE_INLINE DenseGroup(const Columns<const T>& A, Index j)
        : DenseGroup(A.column(j), A.ld + A.growth * j, A.growth)
    {
    }

    MORSE_INLINE const T* operator[](int c) const { return columns_[c]; }

    /// Calls step(i, lanes) for each run that holds some of `rows`. The first starts `lead` rows before them.
    template <class Step>
    MORSE_INLINE void sweep(Span rows, Index lead, const Step& step) const
    {
        constexpr int W = width<T>;
        Index i = rows.first - lead;
        if (W > 1 && lead != 0) {
            step(i, Level<Some>{{bits_between<T>(lead, rows.end - i)}});
            i += W;
        }
        for (; i + W <= rows.end; i += W) {
            step(i, Level<Whole>());
        }
        if (W > 1 && i < rows.end) {
            step(i, Level<Some>{{leading_bits<T>(rows.end - i)}});
        }
    }

private:
    const T* columns_[G];
};

/// G neighbouring columns of a band or a triangle.
template <class T, int G>
class BandGroup : public DenseGroup<T, G> {
public:
    MORSE_INLINE BandGroup(const Columns<const T>& A, Index j)
        : DenseGroup<T, G>(A, j), top_(j - A.above), bottom_(j + A.below + 1)
    {
    }

    /// As for a DenseGroup, but every run starts at a multiple of the width.
    template <class Step>
    MORSE_INLINE void sweep(Span rows, Index /*lead*/, const Step& step) const
    {
        constexpr int W = width<T>;
        const Span any = rows.within({top_, bottom_ + G - 1});
        const Span all = rows.within({top_ + G - 1, bottom_});
        for (Index i = any.first & -W; i < any.end; i += W) {
            if (i >= all.first) {
                for (; i + W <= all.end; i += W) {
                    step(i, Level<Whole>());
                }
                if (all.end == any.end) {
                    if (W > 1 && i < all.end) {
                        step(i, Level<Some>{{leading_bits<T>(all.end - i)}});
                    }
                    return;
                }
            }
            step(i, Stairs<T, G>{{bits_between<T>(rows.first - i, rows.end - i)},
                                 bits_between<T, W + G>(top_ - i + G, bottom_ - i + G)});
        }
    }

private:
    Index top_;    ///< Where the band starts in the first column, even if outside the matrix.
    Index bottom_; ///< Where it ends.
};

/// The sum of x[c] times column c, one run at a time.
template <class T, int G>
class Combination {
public:
    MORSE_INLINE Combination(const T* x, Index incx, bool conj)
    {
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            const T& factor = x[c * incx];
            factors_[c * parts<T>] = Run<T>::filled(std::real(factor));
            if constexpr (is_complex<T>) {
                factors_[2 * c] = factors_[2 * c] * conjugator<T>(conj);
                factors_[2 * c + 1] = Run<T>::filled(factor.imag()) * conjugator<T>(!conj);
            }
        }
    }

    /// Each run starts from zero, so that no chain of dependent operations leads from group to group.
    template <class Lanes>
    MORSE_INLINE void add(int c, Run<T> a, Lanes lanes)
    {
        const auto zero = Run<T>::filled(0);
        straight_ = fused(a, factors_[c * parts<T>], c == 0 ? zero : straight_, lanes);
        if constexpr (is_complex<T>) {
            crossed_ = fused(a, factors_[2 * c + 1], c == 0 ? zero : crossed_, lanes);
        }
    }

    MORSE_INLINE void add_to(T* sums) const
    {
        if constexpr (is_complex<T>) {
            (straight_ + swapped(crossed_) + load_run(sums)).store(sums);
        } else {
            (straight_ + load_run(sums)).store(sums);
        }
    }

private:
    Run<T> factors_[G * parts<T>];
    Run<T> straight_ = Run<T>::filled(0); ///< The columns times the real parts of x.
    Run<T> crossed_ = Run<T>::filled(0);  ///< The columns times its imaginary parts.
};

/// The product of each column with x.
template <class T, int G>
class Dots {
public:
    MORSE_INLINE Dots()
    {
        MORSE_UNROLL
        for (int k = 0; k < G * parts<T>; ++k) {
            sums_[k] = Run<T>::filled(0);
        }
    }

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
        store_from<0>(dots);
    }

private:
    template <int C>
    MORSE_INLINE void store_from(T* dots)
    {
        constexpr int N = std::min(G, width<T>);
        lane_sums<N>(sums_ + C * parts<T>).store(dots + C);
        if constexpr (C + N < G) {
            store_from<C + N>(dots);
        }
    }

    Run<T> sums_[G * parts<T>];
};

/// sums[rows] += the columns times G elements of x. Rewrites the rest of each run that it touches.
template <template <class, int> class Group, class T, int G>
MORSE_INLINE void add_columns(const Group<T, G>& group, bool conj, Span rows, Index lead, const T* x,
                              Index incx, T* sums)
{
    Combination<T, G> combination(x, incx, conj);
    group.sweep(rows, lead, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            combination.add(c, load_run(group[c] + i, lanes.in_column(c)), lanes.in_column(c));
        }
        combination.add_to(sums + i);
    });
}

/// dots[0, G) = the products of the columns with x[rows].
template <template <class, int> class Group, class T, int G>
MORSE_INLINE void dot_columns(const Group<T, G>& group, bool conj, Span rows, Index lead, const T* x, T* dots)
{
    Dots<T, G> sums;
    group.sweep(rows, lead, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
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
