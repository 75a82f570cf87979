// Solves with one triangle of a band's factors, for a pack of right-hand sides at once.
#pragma once

#include "kernels/band_square.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Each row of B is one pack of a window, which slides along a buffer and now and then jumps back.
template <class T>
class SolveWindow {
public:
    static Index memory(Index k) { return capacity_for(k) * side * side; }

    static void solve(const Band<const T>& A, const std::int32_t* ipiv, const Matrix<T>& B, T* memory)
    {
        const SolveWindow window(A, ipiv, B);
        auto* const buffer = reinterpret_cast<Real<T>*>(memory);
        A.below > 0 ? window.run<1>(buffer) : window.run<-1>(buffer);
    }

private:
    static constexpr Index side = lanes<T>;
    static constexpr Index step = pack_reals<T>;
    static constexpr Index square = side * step;

    /// In squares.
    static Index capacity_for(Index k) { return 2 * ceil_div(k, side) + 64 / side; }

    SolveWindow(const Band<const T>& A, const std::int32_t* ipiv, const Matrix<T>& B)
        : stored_(A.by_rows ? A.transposed() : A), by_rows_(A.by_rows),
          k_(std::min(A.below + A.above, B.rows - 1)), ipiv_(ipiv), B_{B, B.rows, B.cols, false}
    {
    }

    /// A stored column changes the rows ahead of the current one. A stored row needs those behind it.
    template <int Direction>
    HWY_NOINLINE void run(Real<T>* buffer) const
    {
        const Index n = B_.matrix.rows;
        const Index squares = ceil_div(n, side);
        const Index span = ceil_div(k_, side);
        const Index capacity = capacity_for(k_);
        const auto first_row = [=](Index t) { return (Direction > 0 ? t : squares - 1 - t) * side; };
        Real<T>* const start = buffer + (Direction > 0 ? 0 : capacity - 1) * square;
        Index place = span;
        for (Index t = 0; t < squares + span; ++t, ++place) {
            if (place == capacity) {
                const Index back = (capacity - span) * square;
                std::copy_n(buffer + (Direction > 0 ? back : 0), span * square,
                            buffer + (Direction > 0 ? 0 : back));
                place = span;
            }
            Real<T>* const newest = start + Direction * place * square;
            Real<T>* const oldest = newest - Direction * span * square;
            if (t < squares) {
                load_rows(B_, first_row(t), 0, newest);
                conjugate_as_matrix(newest);
            }
            if (by_rows_ && t < squares) {
                solve_square<Direction, true>(first_row(t), newest);
            } else if (!by_rows_ && t >= span) {
                solve_square<Direction, false>(first_row(t - span), oldest);
            }
            if (t >= span) {
                conjugate_as_matrix(oldest);
                store_rows(oldest, B_, first_row(t - span), 0);
            }
        }
    }

    /// Conjugating B before and after stands for conjugating A.
    MORSE_INLINE void conjugate_as_matrix(Real<T>* rows) const
    {
        for (Index i = 0; is_complex<T> && stored_.matrix.conj && i < side; ++i) {
            set(rows + i * step, conjugated(get<T>(rows + i * step)));
        }
    }

    template <int Direction, bool ByRows>
    MORSE_INLINE void solve_square(Index first, Real<T>* rows) const
    {
        // The direction in which the rest of the stored column lies.
        constexpr Index away = ByRows ? -Direction : Direction;
        const Index n = B_.matrix.rows;
        const Index count = std::min(side, n - first);
        const Index ahead = Direction * (k_ < 32 ? columns_ahead : 4);
        for (Index r = 0; r < count; ++r) {
            const Index j = first + (Direction > 0 ? r : count - 1 - r);
            const T* const a = stored_.matrix.data + j + j * stored_.matrix.col_stride;
            const Index terms = std::min(k_, away > 0 ? n - 1 - j : j);
            Real<T>* const x = rows + (j - first) * step;
            prefetch_column(stored_, j + ahead);
            Pack<T> known = get<T>(x);
            if constexpr (ByRows) {
                known = less_products<away>(known, a, x, terms);
            }
            if (ipiv_ != nullptr) {
                Real<T>* const other = x + (ipiv_[j] - 1 - j) * step;
                set(x, known);
                const Pack<T> there = get<T>(other);
                set(other, known);
                known = there;
            } else if (has_safe_reciprocal(*a)) [[likely]] {
                known = mul(known, splat(reciprocal(*a)));
            } else {
                set(x, known);
                divide_row(x, *a);
                known = get<T>(x);
            }
            set(x, known);
            const Index changed = ByRows ? 0 : terms;
#pragma GCC unroll 4
            for (Index d = 1; d <= changed; ++d) {
                set(x + away * d * step, mul_sub(known, splat(a[away * d]), get<T>(x + away * d * step)));
            }
        }
    }

    /// The nearest rows, which are the last to be known, come last.
    template <Index Away>
    static MORSE_INLINE Pack<T> less_products(Pack<T> sum, const T* a, const Real<T>* x, Index terms)
    {
        const auto less = [=](Pack<T> from, Index d) MORSE_INLINE_LAMBDA {
            return mul_sub(get<T>(x + Away * d * step), splat(a[Away * d]), from);
        };
        Index d = terms;
        if (d > 4) {
            Pack<T> sums[3] = {zero<T>(), zero<T>(), zero<T>()};
            for (; d > 4; d -= 4) {
                sum = less(sum, d);
                MORSE_UNROLL
                for (int s = 0; s < 3; ++s) {
                    sums[s] = less(sums[s], d - 1 - s);
                }
            }
            sum = add(add(sum, sums[0]), add(sums[1], sums[2]));
        }
        for (; d > 0; --d) {
            sum = less(sum, d);
        }
        return sum;
    }

    static HWY_NOINLINE void divide_row(Real<T>* x, T divisor)
    {
        for (Index c = 0; c < side; ++c) {
            put(divide(element_at<T>(x + c, side), divisor), x + c, side);
        }
    }

    const Band<const T> stored_;
    const bool by_rows_;
    const Index k_;
    const std::int32_t* const ipiv_;
    const Band<T> B_;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
