// Back substitution with one eigenvector in each lane.
#pragma once

#include "kernels/nonsymmetric.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::eigenvectors {

/// One pack of a group's eigenvectors.
template <class T, class X>
class Solver {
    using R = Real<T>;

public:
    MORSE_INLINE Solver(const EigenvectorGroup<T, X>& group, Index first)
        : A_(group.A), x_(group.vectors.data + first), step_(group.vectors.col_stride),
          size_(group.vectors.cols), values_(load(group.values + first)),
          places_(load(group.places + first).re), limit_(splat(group.limit).re),
          least_(hn::Max(hn::Mul(magnitude(values_), splat(std::numeric_limits<R>::epsilon()).re),
                         splat(group.least_divisor).re))
    {
    }

    /// Element i, given those from i + 1 to `end`.
    MORSE_INLINE void solve_one(Index i, Index end) const
    {
        const auto own = is_own(i);
        store(right_side(i, i + 1, end), at(i));
        divide_by(pivot(choose(own, splat(X(1)), shifted(i)), own), i);
    }

    /// Elements i and i + 1, by elimination with partial pivoting.
    MORSE_INLINE void solve_two(Index i, Index end) const
    {
        const auto own = is_own(i + 1);
        const Pack<X> a = choose(own, splat(X(1)), shifted(i));
        const Pack<X> b = choose(own, zero<X>(), splat(X(A_.value(i, i + 1))));
        const Pack<X> c = choose(own, zero<X>(), splat(X(A_.value(i + 1, i))));
        const Pack<X> d = choose(own, splat(X(1)), shifted(i + 1));
        const Pack<X> upper = right_side(i, i + 2, end);
        const Pack<X> lower = right_side(i + 1, i + 2, end);

        const auto swaps = hn::Gt(magnitude(c), magnitude(a));
        const Pivot first = pivot(choose(swaps, c, a), own);
        const Pack<X> beside = choose(swaps, d, b);
        const Pack<X> multiplier = mul(choose(swaps, a, c), first.inverse);
        const Pack<X> first_side = choose(swaps, lower, upper);
        store(first_side, at(i));
        store(mul_sub(multiplier, first_side, choose(swaps, upper, lower)), at(i + 1));
        divide_by(pivot(mul_sub(multiplier, beside, choose(swaps, b, d)), own), i + 1);
        store(mul_sub(beside, load(at(i + 1)), load(at(i))), at(i));
        divide_by(first, i);
    }

private:
    struct Pivot {
        Pack<X> inverse;
        Vec<R> size;
    };

    MORSE_INLINE X* at(Index i) const { return x_ + i * step_; }
    MORSE_INLINE auto is_own(Index i) const { return hn::Eq(places_, splat(static_cast<R>(i)).re); }
    MORSE_INLINE Pack<X> shifted(Index i) const { return sub(splat(X(A_.value(i, i))), values_); }

    MORSE_INLINE Pack<X> right_side(Index i, Index first, Index end) const
    {
        Pack<X> sum = load(at(i));
        for (Index k = end - 1; k >= first; --k) {
            const Pack<X> x = load(at(k));
            if constexpr (std::is_same_v<T, X>) {
                sum = mul_sub(x, splat(A_.value(i, k)), sum);
            } else {
                const Vec<R> a = splat(A_(i, k)).re;
                sum = {hn::NegMulAdd(x.re, a, sum.re), hn::NegMulAdd(x.im, a, sum.im)};
            }
        }
        return sum;
    }

    /// One that is too small, as at a repeated eigenvalue, is raised.
    MORSE_INLINE Pivot pivot(Pack<X> p, hn::Mask<Tag<R>> own) const
    {
        Pack<X> raised = zero<X>();
        raised.re = least_;
        p = choose(hn::AndNot(own, hn::Lt(magnitude(p), least_)), raised, p);
        const Vec<R> size = magnitude(p);
        const Vec<R> one = splat(R(1)).re;
        if constexpr (is_complex<X>) {
            const Vec<R> scale = hn::Div(one, size);
            const Pack<X> unit = conjugated(mul_real(p, scale));
            return {mul_real(unit, hn::Div(scale, hn::MulAdd(unit.re, unit.re, hn::Mul(unit.im, unit.im)))),
                    size};
        } else {
            return {{hn::Div(one, p.re)}, size};
        }
    }

    MORSE_INLINE void divide_by(const Pivot& p, Index i) const
    {
        const Vec<R> most = hn::Mul(limit_, p.size);
        if (!hn::AllFalse(Tag<R>(), hn::Gt(magnitude(load(at(i))), most))) [[unlikely]] {
            scale_down(x_, step_, size_, at(i), most);
        }
        store(mul(load(at(i)), p.inverse), at(i));
    }

    /// By steps, since the whole factor might underflow.
    static HWY_NOINLINE void scale_down(X* x, Index step, Index size, const X* element, Vec<R> most)
    {
        using Limits = std::numeric_limits<R>;
        for (int steps = 2 * Limits::max_exponent / Limits::digits + 4; steps > 0; --steps) {
            const auto is_large = hn::Gt(magnitude(load(element)), most);
            if (hn::AllFalse(Tag<R>(), is_large)) {
                break;
            }
            const Vec<R> factor = choose(is_large, splat(Limits::epsilon()), splat(R(1))).re;
            for (Index k = 0; k < size; ++k) {
                store(mul_real(load(x + k * step), factor), x + k * step);
            }
        }
    }

    Matrix<const T> A_;
    X* x_;
    Index step_;
    Index size_;
    Pack<X> values_;
    Vec<R> places_;
    Vec<R> limit_;
    Vec<R> least_;
};

template <class T, class X>
void substitute(const EigenvectorGroup<T, X>& group, Span elements)
{
    for (Index end = elements.end; end > elements.first;) {
        const bool is_pair = !is_complex<T> && end - 2 >= elements.first && group.A(end - 1, end - 2) != T(0);
        for (Index first = 0; first < group.vectors.rows; first += lanes<T>) {
            // The places rise, and a vector is zero beyond its own.
            if (group.places[first + lanes<T> - 1] < static_cast<Real<T>>(end)) {
                continue;
            }
            const Solver<T, X> solver(group, first);
            if (!is_pair) {
                solver.solve_one(end - 1, elements.end);
            } else if constexpr (!is_complex<T>) {
                solver.solve_two(end - 2, elements.end);
            }
        }
        end -= is_pair ? 2 : 1;
    }
}

} // namespace morse::kernels::MORSE_TARGET::eigenvectors
HWY_AFTER_NAMESPACE();
