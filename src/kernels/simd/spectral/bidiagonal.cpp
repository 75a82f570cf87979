// The steps of the reduction to bidiagonal form, and bisection for singular values.
#include "kernels/bidiagonal.hpp"

#include <cstdint>

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

// Reduction

template <class T>
MORSE_INLINE Index vector_start(Index i)
{
    return i & -Index{lanes<T>};
}

template <class T>
MORSE_INLINE Pack<T> without_first(Index count, Pack<T> x)
{
    return choose(first_lanes<T>(count), zero<T>(), x);
}

template <class T>
MORSE_INLINE Vec<T> add_squares(Pack<T> x, Vec<T> sum)
{
    if constexpr (is_complex<T>) {
        return hn::Add(sum, hn::MulAdd(x.re, x.re, hn::Mul(x.im, x.im)));
    } else {
        return hn::MulAdd(x.re, x.re, sum);
    }
}

/// The sum of the lanes, in every lane.
template <class T>
MORSE_INLINE Pack<T> spread_sum(Pack<T> x)
{
    x.re = hn::SumOfLanes(Tag<T>(), x.re);
    if constexpr (is_complex<T>) {
        x.im = hn::SumOfLanes(Tag<T>(), x.im);
    }
    return x;
}

template <class T>
MORSE_INLINE T first_lane(Pack<T> x)
{
    if constexpr (is_complex<T>) {
        return {hn::GetLane(x.re), hn::GetLane(x.im)};
    } else {
        return hn::GetLane(x.re);
    }
}

template <class T>
Real<T> take_column(const BidiagonalStep<T>& shared, const Combination<T>& weights)
{
    const Index k = shared.k;
    const Index rows = shared.W.rows;
    const Index ld = shared.W.col_stride;
    const Index pieces = shared.pieces;
    const T* const sums = shared.sums;
    const T* const last_u = shared.last_u;
    T* const column = shared.W.data + k * ld;
    T* const x = shared.x;
    T* const u = shared.u;
    const Pack<T> of_sums = splat(weights.of_sums);
    const Pack<T> of_column = splat(weights.of_column);
    const Pack<T> of_last_u = splat(weights.of_last_u);
    const Pack<T> y = splat(shared.y[k]);
    shared.y[k] = 0;
    Vec<T> squares = hn::Zero(Tag<T>());
    for (Index i = vector_start<T>(k); i < rows; i += lanes<T>) {
        Pack<T> sum = load(sums + i);
        for (Index piece = 1; piece < pieces; ++piece) {
            sum = add(sum, load(sums + piece * ld + i));
        }
        const Pack<T> stale = load(column + i);
        const Pack<T> before = load(last_u + i);
        Pack<T> product = mul_add(before, of_last_u, mul_add(sum, of_sums, mul(stale, of_column)));
        Pack<T> fresh = sub(mul_sub(before, y, stale), product);
        Pack<T> below = fresh;
        if (i <= k) {
            product = without_first(k - i, product);
            fresh = without_first(k - i, fresh);
            below = without_first(k + 1 - i, below);
        }
        store(product, x + i);
        store(fresh, u + i);
        store(zero<T>(), column + i);
        squares = add_squares(below, squares);
    }
    return hn::GetLane(hn::SumOfLanes(Tag<T>(), squares));
}

template <class T>
void scale_after(T* array, Index lead, Index end, T leading, T factor)
{
    const Pack<T> scale = splat(factor);
    Index i = vector_start<T>(lead);
    const Pack<T> head = mul(without_first(lead + 1 - i, load(array + i)), scale);
    store(choose(only_lane<T>(lead - i), splat(leading), head), array + i);
    for (i += lanes<T>; i < end; i += lanes<T>) {
        store(mul(load(array + i), scale), array + i);
    }
}

/// A pack's elements as they lie in memory. A complex product is then one with x and one with i x, and only
/// the vectors that a group of columns shares need a shuffle.
template <class T>
struct Stored {
    Vec<T> half[parts<T>];

    static MORSE_INLINE Stored at(const T* p)
    {
        Stored x;
        MORSE_UNROLL
        for (int h = 0; h < parts<T>; ++h) {
            x.half[h] = load(reinterpret_cast<const Real<T>*>(p) + h * lanes<T>).re;
        }
        return x;
    }

    MORSE_INLINE void store_at(T* p) const
    {
        MORSE_UNROLL
        for (int h = 0; h < parts<T>; ++h) {
            store({half[h]}, reinterpret_cast<Real<T>*>(p) + h * lanes<T>);
        }
    }

    /// Half h of i x.
    MORSE_INLINE Vec<T> turned(int h) const
    {
#if HWY_TARGET == HWY_SCALAR
        return h == 0 ? hn::Neg(half[parts<T> - 1]) : half[0];
#else
        const Vec<T> signs = hn::OddEven(hn::Zero(Tag<T>()), hn::Set(Tag<T>(), Real<T>(-0.0)));
        return hn::Xor(hn::Reverse2(Tag<T>(), half[h]), signs);
#endif
    }

    /// Subtracts x times a number.
    MORSE_INLINE void subtract(const Stored& x, Pack<T> number)
    {
        MORSE_UNROLL
        for (int h = 0; h < parts<T>; ++h) {
            half[h] = hn::NegMulAdd(x.half[h], number.re, half[h]);
            if constexpr (is_complex<T>) {
                half[h] = hn::NegMulAdd(x.turned(h), number.im, half[h]);
            }
        }
    }

    /// Adds the products with conj(x) to some lanes of a sum.
    MORSE_INLINE void add_products(const Stored& x, Pack<T>& sum) const
    {
        MORSE_UNROLL
        for (int h = 0; h < parts<T>; ++h) {
            sum.re = hn::MulAdd(half[h], x.half[h], sum.re);
            if constexpr (is_complex<T>) {
                sum.im = hn::MulAdd(half[h], x.turned(h), sum.im);
            }
        }
    }
};

/// sums += columns conj(weights), for one pack of rows.
template <int Group, class T>
MORSE_INLINE void add_columns(const T* columns, Index ld, const Pack<T> (&weights)[Group], T* sums)
{
    Stored<T> sum = Stored<T>::at(sums);
    [[maybe_unused]] Stored<T> by_imaginary;
    MORSE_UNROLL
    for (int c = 0; c < Group; ++c) {
        const Stored<T> column = Stored<T>::at(columns + c * ld);
        MORSE_UNROLL
        for (int h = 0; h < parts<T>; ++h) {
            sum.half[h] = hn::MulAdd(column.half[h], weights[c].re, sum.half[h]);
            if constexpr (is_complex<T>) {
                by_imaginary.half[h] = c == 0
                                           ? hn::Mul(column.half[h], weights[c].im)
                                           : hn::MulAdd(column.half[h], weights[c].im, by_imaginary.half[h]);
            }
        }
    }
    if constexpr (is_complex<T>) {
        sum = {{hn::Sub(sum.half[0], by_imaginary.turned(0)), hn::Sub(sum.half[1], by_imaginary.turned(1))}};
    }
    sum.store_at(sums);
}

/// A group of columns gives its elements of row k, and is added to the sums while the next group is read.
template <bool Updates, class T>
void pass(const BidiagonalStep<T>& shared, Index piece)
{
    constexpr int group = (vector_registers == 32 ? 4 : 2) / parts<T>;
    const Index k = shared.k;
    const Index first = shared.start_of(piece) & -Index{group};
    const Index end = shared.start_of(piece + 1);
    const Index top = vector_start<T>(k);
    const Index rows = shared.W.rows;
    const Index ld = shared.W.col_stride;
    const T* const u = shared.u;
    const T* const last_u = shared.last_u;
    const T* const x = shared.x;
    T* const y = shared.y;
    T* const v = shared.v;
    T* const W = shared.W.data;
    T* const sums = shared.sums + piece * ld;
    const Pack<T> tau = splat(shared.tau);

    for (Index i = top; i < rows; i += lanes<T>) {
        store(zero<T>(), sums + i);
    }
    if (first >= end) {
        return;
    }
    const Index step = shared.is_backward() ? -group : group;
    Index j = shared.is_backward() ? end - group : first;
    const T* last = W + j * ld;
    Pack<T> row[group];
    MORSE_UNROLL
    for (int c = 0; c < group; ++c) {
        row[c] = zero<T>();
    }
    for (; j >= first && j < end; j += step) {
        T* const columns = W + j * ld;
        Pack<T> old_y[group];
        Pack<T> old_v[group];
        Pack<T> dots[group];
        MORSE_UNROLL
        for (int c = 0; c < group; ++c) {
            old_y[c] = splat(y[j + c]);
            old_v[c] = splat(v[j + c]);
            dots[c] = zero<T>();
        }
        for (Index i = top; i < rows; i += lanes<T>) {
            Stored<T> a[group];
            MORSE_UNROLL
            for (int c = 0; c < group; ++c) {
                a[c] = Stored<T>::at(columns + c * ld + i);
                if constexpr (Updates) {
                    a[c].subtract(Stored<T>::at(last_u + i), old_y[c]);
                    a[c].subtract(Stored<T>::at(x + i), old_v[c]);
                }
                a[c].add_products(Stored<T>::at(u + i), dots[c]);
            }
            add_columns(last + i, ld, row, sums + i);
            MORSE_UNROLL
            for (int c = 0; c < (Updates ? group : 0); ++c) {
                a[c].store_at(columns + c * ld + i);
            }
        }
        MORSE_UNROLL
        for (int c = 0; c < group; ++c) {
            const Pack<T> dot = spread_sum(dots[c]);
            const Pack<T> new_y = Updates ? mul(dot, tau) : mul_add(dot, tau, old_y[c]);
            const Pack<T> element = splat(columns[c * ld + k]);
            row[c] = sub(Updates ? element : add(element, old_v[c]), new_y);
            y[j + c] = first_lane(new_y);
            v[j + c] = first_lane(row[c]);
        }
        last = columns;
    }
    for (Index i = top; i < rows; i += lanes<T>) {
        add_columns(last + i, ld, row, sums + i);
    }
}

template <class T>
void sum_row(const BidiagonalStep<T>& step, RowSums<T>& sums)
{
    const Index first = step.k + 2;
    Vec<T> squares = hn::Zero(Tag<T>());
    Pack<T> along_y = zero<T>();
    for (Index j = vector_start<T>(first); j < step.W.cols; j += lanes<T>) {
        const Pack<T> row = j < first ? without_first(first - j, load(step.v + j)) : load(step.v + j);
        squares = add_squares(row, squares);
        along_y = mul_add<true>(load(step.y + j), row, along_y);
    }
    sums = {hn::GetLane(hn::SumOfLanes(Tag<T>(), squares)), sum_of_lanes(along_y)};
}

template <class T>
constexpr BidiagonalKernels<T> bidiagonal_kernels{lanes<T>,      take_column<T>, scale_after<T>,
                                                  pass<true, T>, pass<false, T>, sum_row<T>};

// Bisection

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
const BidiagonalKernels<float>& family()
{
    return bidiagonal_kernels<float>;
}

template <>
const BidiagonalKernels<double>& family()
{
    return bidiagonal_kernels<double>;
}

template <>
const BidiagonalKernels<ComplexFloat>& family()
{
    return bidiagonal_kernels<ComplexFloat>;
}

template <>
const BidiagonalKernels<ComplexDouble>& family()
{
    return bidiagonal_kernels<ComplexDouble>;
}

template <>
const BisectionKernels& family()
{
    return bisection_kernels;
}

} // namespace morse::kernels::MORSE_TARGET
