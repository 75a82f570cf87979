// Bisection for the singular values of a bidiagonal matrix.
#include "kernels/bidiagonal.hpp"

#include <cstdint>

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

using Reals = Vec<double>;
using BitsTag = hn::ScalableTag<std::uint64_t>;
using Bits = hn::Vec<BitsTag>;

/// Enough vectors to hide the latency of the recurrence.
constexpr int in_flight = 4;

/// An integer that is added to the bits of this number is added to the number too.
constexpr double integer_origin = 0x1p52;

MORSE_INLINE Reals all(double x)
{
    return hn::Set(Tag<double>(), x);
}

MORSE_INLINE Bits bits_of(Reals x)
{
    return hn::BitCast(BitsTag(), x);
}

MORSE_INLINE Reals from_bits(Bits x)
{
    return hn::BitCast(Tag<double>(), x);
}

/// det(B^T B - x) is fraction 2^exponent, but for a constant factor.
struct Determinant {
    Reals fraction;
    Reals exponent;
    Reals under; ///< Eigenvalues under x.
};

/// The stationary qd transform, s = e s / (d + s) - x, with s kept as a / b to save the division.
/// Its rounding errors amount to relative changes of B's elements, so small values are accurate too.
MORSE_INLINE void evaluate(const SquaredBidiagonal& B, const Reals (&x)[in_flight],
                           Determinant (&result)[in_flight])
{
    Reals a[in_flight];
    Reals b[in_flight];
    Bits changes[in_flight];
    Bits exponent[in_flight];
    MORSE_UNROLL
    for (int p = 0; p < in_flight; ++p) {
        a[p] = hn::Neg(x[p]);
        b[p] = all(1);
        changes[p] = exponent[p] = bits_of(all(integer_origin));
    }
    for (Index i = 0; i < B.n;) {
        for (const Index end = std::min(B.n, i + B.safe_steps); i < end; ++i) {
            const Reals d = all(B.d[i]);
            const Reals e = all(B.e[i]);
            MORSE_UNROLL
            for (int p = 0; p < in_flight; ++p) {
                const Reals next = hn::MulAdd(d, b[p], a[p]);
                a[p] = hn::NegMulAdd(x[p], next, hn::Mul(e, a[p]));
                changes[p] = hn::Add(changes[p], hn::ShiftRight<63>(bits_of(hn::Xor(next, b[p]))));
                b[p] = next;
            }
        }
        MORSE_UNROLL
        for (int p = 0; p < in_flight; ++p) {
            const Reals size = hn::Max(hn::Abs(a[p]), hn::Abs(b[p]));
            const Bits field = hn::ShiftRight<52>(bits_of(size));
            const Reals scale = from_bits(hn::Sub(bits_of(all(0x1p1023)), hn::ShiftLeft<52>(field)));
            a[p] = hn::Mul(a[p], scale);
            b[p] = hn::Mul(b[p], scale);
            exponent[p] = hn::Add(exponent[p], field);
        }
    }
    MORSE_UNROLL
    for (int p = 0; p < in_flight; ++p) {
        result[p] = {b[p], from_bits(exponent[p]), hn::Sub(from_bits(changes[p]), all(integer_origin))};
    }
}

void count_under(const SquaredBidiagonal& B, const double* points, double* under)
{
    Reals x[in_flight];
    Determinant at_x[in_flight];
    for (int p = 0; p < in_flight; ++p) {
        x[p] = load(points + p * lanes<double>).re;
    }
    evaluate(B, x, at_x);
    for (int p = 0; p < in_flight; ++p) {
        store({at_x[p].under}, under + p * lanes<double>);
    }
}

/// One eigenvalue in each lane. Only counts move the ends of an interval, so a poor guess costs only time.
struct Search {
    /// Halves the numbers in the interval, and not its length.
    MORSE_INLINE Reals middle() const
    {
        return from_bits(hn::ShiftRight<1>(hn::Add(bits_of(low), bits_of(high))));
    }

    MORSE_INLINE bool is_done(Reals tolerance) const
    {
        return hn::AllTrue(Tag<double>(),
                           hn::Le(hn::Sub(high, low), hn::Mul(hn::Add(high, high), tolerance)));
    }

    /// Takes in a point, and returns the next: the secant's, if the interval holds one root and the steps
    /// shrink. A step is long enough to cross a root that has been found.
    MORSE_INLINE Reals advance(Reals x, const Determinant& at_x, Reals tolerance, bool may_guess)
    {
        const auto is_over = hn::Gt(at_x.under, number);
        high = hn::IfThenElse(is_over, x, high);
        under_high = hn::IfThenElse(is_over, at_x.under, under_high);
        low = hn::IfThenElse(is_over, low, x);
        under_low = hn::IfThenElse(is_over, under_low, at_x.under);
        if (!may_guess) {
            remember(x, at_x, all(1));
            return middle();
        }
        const Reals width = hn::Sub(high, low);
        const Reals inward = hn::IfThenElse(is_over, all(-1), all(1));
        const Reals growth = hn::Min(hn::Max(hn::Sub(last.exponent, at_x.exponent), all(-200)), all(200));
        const Reals ratio =
            from_bits(hn::ShiftLeft<52>(bits_of(hn::Add(growth, all(integer_origin + 1023)))));
        const Reals fall = hn::MulSub(last.fraction, ratio, at_x.fraction);
        const Reals moved = hn::Sub(x, last_x);
        const Reals rise = hn::Mul(at_x.fraction, hn::Mul(moved, inward));
        const auto is_short = hn::Lt(hn::Abs(rise), hn::Mul(hn::Abs(fall), hn::Min(width, longest_step)));
        const Reals secant = hn::Div(rise, hn::IfThenElse(is_short, fall, all(1)));
        const auto is_alone = hn::Eq(hn::Sub(under_high, under_low), all(1));
        const auto is_good = hn::And(hn::And(is_short, is_alone), hn::Ge(secant, all(0)));

        // Among rounding errors the secant is useless, but the root is near.
        const Reals least = hn::Mul(x, tolerance);
        const Reals stride = hn::Mul(hn::Abs(moved), all(2));
        const auto is_near = hn::Lt(stride, hn::Min(hn::Mul(least, all(256)), hn::Mul(width, all(0.5))));
        const Reals step = hn::Max(hn::IfThenElse(is_good, secant, stride), least);
        const auto steps = hn::And(hn::Or(is_good, is_near), hn::Lt(step, width));
        remember(x, at_x, hn::IfThenElse(steps, hn::Mul(hn::Abs(moved), all(0.5)), all(1)));
        return hn::IfThenElse(steps, hn::MulAdd(step, inward, x), middle());
    }

    MORSE_INLINE void remember(Reals x, const Determinant& at_x, Reals longest)
    {
        last_x = x;
        last = at_x;
        longest_step = longest;
    }

    Reals number;
    Reals low;
    Reals high;
    Reals under_low;
    Reals under_high;
    Reals last_x;
    Determinant last;
    Reals longest_step;
};

void narrow(const SquaredBidiagonal& B, const Brackets& brackets, Index first, double tolerance)
{
    // After these, plain bisection ends within 64 more.
    constexpr int most_guesses = 48;
    const auto busy = static_cast<int>(std::min<Index>(ceil_div(B.n - first, lanes<double>), in_flight));
    Search search[in_flight];
    Reals x[in_flight];
    for (int p = 0; p < in_flight; ++p) {
        const Index i = first + p * lanes<double>;
        search[p].number = hn::Min(hn::Iota(Tag<double>(), i), all(static_cast<double>(B.n - 1)));
        search[p].low = load(brackets.low + i).re;
        search[p].high = load(brackets.high + i).re;
        search[p].under_low = load(brackets.under_low + i).re;
        search[p].under_high = load(brackets.under_high + i).re;
        x[p] = search[p].middle();
    }
    for (int round = 0, done = 0; done < busy; ++round) {
        Determinant at_x[in_flight];
        evaluate(B, x, at_x);
        done = 0;
        for (int p = 0; p < busy; ++p) {
            x[p] = search[p].advance(x[p], at_x[p], all(tolerance), round > 0 && round < most_guesses);
            done += search[p].is_done(all(tolerance)) ? 1 : 0;
        }
    }
    for (int p = 0; p < busy; ++p) {
        store({hn::Sqrt(search[p].middle())}, brackets.low + first + p * lanes<double>);
    }
}

constexpr BisectionKernels bisection_kernels{in_flight * lanes<double>, count_under, narrow};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const BisectionKernels& family()
{
    return bisection_kernels;
}

} // namespace morse::kernels::MORSE_TARGET
