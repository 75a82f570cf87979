// The secular equation and Sturm counts, with a root in each lane. Both work in double precision, whose range
// holds every square that arises.
#include "kernels/secular.hpp"

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

using V = Vec<double>;
using Mask = hn::Mask<Tag<double>>;
constexpr int width = lanes<double>;

MORSE_INLINE V all(double x)
{
    return hn::Set(Tag<double>(), x);
}

/// value(i) for `count` numbers from `first` on. Further lanes repeat the last.
template <class Value>
MORSE_INLINE V tabulate(Index first, Index count, const Value& value)
{
    double values[width];
    for (Index i = 0; i < width; ++i) {
        values[i] = static_cast<double>(value(first + std::min(i, count - 1)));
    }
    return load(values).re;
}

template <class R>
MORSE_INLINE void store_first(V x, R* to, Index count)
{
    double values[width];
    store<double>({x}, values);
    for (Index i = 0; i < count; ++i) {
        to[i] = static_cast<R>(values[i]);
    }
}

/// To about an ulp. Many processors divide these long vectors slowly.
MORSE_INLINE V quotient(V a, V b)
{
#if HWY_TARGET == HWY_AVX3
    const V estimate{_mm512_maskz_rcp14_pd(0xFF, b.raw)};
    const V error = hn::NegMulAdd(b, estimate, all(1));
    const V rough = a * estimate;
    const V better = hn::MulAdd(rough, error, rough);
    return hn::MulAdd(better, error * error, better);
#else
    return a / b;
#endif
}

/// The pole at d minus that at `origin`.
template <Poles Kind, class Number>
MORSE_INLINE Number gap(Number d, Number origin)
{
    if constexpr (Kind == Poles::Squared) {
        return (d - origin) * (d + origin);
    } else {
        return d - origin;
    }
}

/// Some consecutive roots. Each step fits a constant and two poles to the function: the `near` one, from
/// which the root is measured, and the `far` one at the other end of its interval. The last root has no other
/// end, and takes the pole before its own.
template <class R, Poles Kind>
class Roots {
public:
    Roots(const Secular<R>& equation, Index first, Index count)
        : equation_(equation), first_(first), count_(count),
          is_last_(hn::Not(first_lanes<double>(first + count == equation.k ? count - 1 : width)))
    {
    }

    bool find()
    {
        start();
        for (int step = 0; step < 200; ++step) {
            if (hn::AllTrue(Tag<double>(), is_done_)) {
                store_first(origin_, equation_.origin + first_, count_);
                store_first(offset_, equation_.offset + first_, count_);
                return true;
            }
            improve();
        }
        return false;
    }

private:
    static constexpr double epsilon = std::numeric_limits<R>::epsilon() / 2;
    /// After a step of this relative size, the next would be below the rounding of the offset.
    static constexpr double last_step = sizeof(R) == 4 ? 0x1p-14 : 0x1p-28;

    /// The terms of the poles on one side, and their derivative.
    struct Side {
        V sum;
        V slope;

        MORSE_INLINE void add(V z, V ratio)
        {
            sum = hn::MulAdd(z, ratio, sum);
            slope = hn::MulAdd(ratio, ratio, slope);
        }
    };

    MORSE_INLINE V ratio(Index j) const
    {
        return quotient(all(equation_.z[j]), gap<Kind>(all(equation_.d[j]), origin_) - offset_);
    }

    /// Each side is summed from its far end, so the large terms come last.
    MORSE_INLINE void evaluate(Side& left, Side& right) const
    {
        const R* const z = equation_.z;
        left = right = {all(0), all(0)};
        for (Index j = 0; j <= first_; ++j) {
            left.add(all(z[j]), ratio(j));
        }
        for (Index j = equation_.k - 1; j >= first_ + count_; --j) {
            right.add(all(z[j]), ratio(j));
        }
        V ratios[width];
        for (V& each : ratios) {
            each = all(0);
        }
        for (Index i = 1; i < count_; ++i) {
            ratios[i] = ratio(first_ + i);
            left.add(all(z[first_ + i]), hn::IfThenZeroElse(first_lanes<double>(i), ratios[i]));
        }
        for (Index i = count_ - 1; i > 0; --i) {
            right.add(all(z[first_ + i]), hn::IfThenElseZero(first_lanes<double>(i), ratios[i]));
        }
    }

    /// Returns the function's value, with which it narrows the bracket.
    MORSE_INLINE V judge(const Side& left, const Side& right)
    {
        const V constant = all(1 / static_cast<double>(equation_.rho));
        const V value = constant + left.sum + right.sum;
        const V noise = all(epsilon) * hn::MulAdd(hn::Abs(offset_), left.slope + right.slope,
                                                  all(2) * (constant + right.sum - left.sum));
        is_done_ = hn::Or(is_done_, hn::Le(hn::Abs(value), noise));
        low_ = hn::IfThenElse(hn::Lt(value, all(0)), offset_, low_);
        high_ = hn::IfThenElse(hn::Lt(value, all(0)), high_, offset_);
        return value;
    }

    /// The value in the middle of the interval says which pole is nearer.
    void start()
    {
        const Secular<R>& e = equation_;
        const auto other = [&](Index i) { return i + 1 < e.k ? i + 1 : i - 1; };
        const V own_d = tabulate(first_, count_, [&](Index i) { return e.d[i]; });
        const V own_z = tabulate(first_, count_, [&](Index i) { return e.z[i]; });
        const V other_d = tabulate(first_, count_, [&](Index i) { return e.d[other(i)]; });
        const V other_z = tabulate(first_, count_, [&](Index i) { return e.z[other(i)]; });
        double squares = 0;
        for (Index j = 0; first_ + count_ == e.k && j < e.k; ++j) {
            squares += static_cast<double>(e.z[j]) * e.z[j];
        }
        const V span = gap<Kind>(other_d, own_d);
        origin_ = own_d;
        low_ = all(0);
        high_ = hn::IfThenElse(is_last_, all(1.25 * e.rho * squares), span);
        offset_ = high_ * all(0.5);
        Side left;
        Side right;
        evaluate(left, right);
        value_ = judge(left, right);

        is_from_right_ = hn::AndNot(is_last_, hn::Lt(value_, all(0)));
        const V shift = hn::IfThenElseZero(is_from_right_, span);
        origin_ = hn::IfThenElse(is_from_right_, other_d, own_d);
        offset_ = offset_ - shift;
        low_ = low_ - shift;
        high_ = high_ - shift;
        far_ = hn::IfThenElse(is_from_right_, hn::Neg(span), span);
        near_z_ = hn::IfThenElse(is_from_right_, other_z, own_z);
        const V near_ratio = near_z_ / offset_;
        const V far_ratio = hn::IfThenElse(is_from_right_, own_z, other_z) / (far_ - offset_);
        move_to(model_root(near_ratio * near_ratio, far_ratio * far_ratio, hn::Eq(all(0), all(0))));
    }

    /// The near pole has its true weight, or after a poor step stands for its whole side, and so on in turn.
    void improve()
    {
        Side left;
        Side right;
        evaluate(left, right);
        const V value = judge(left, right);
        const Mask is_slow =
            hn::And(hn::Gt(value * value_, all(0)), hn::Gt(hn::Abs(value) * all(10), hn::Abs(value_)));
        takes_side_ = hn::AndNot(is_last_, hn::Xor(takes_side_, is_slow));
        value_ = value;

        const V slope = left.slope + right.slope;
        const V near_ratio = near_z_ / offset_;
        const V near_side = hn::IfThenElse(is_from_right_, right.slope, left.slope);
        const V far_side = hn::IfThenElse(is_from_right_, left.slope, right.slope);
        const V near_slope = hn::IfThenElse(takes_side_, near_side, near_ratio * near_ratio);
        const V far_slope = far_side + hn::Max(near_side - near_slope, all(0));
        const V size = hn::Abs(offset_);
        const V next = model_root(near_slope, far_slope, hn::Gt(hn::Abs(value) * all(4), slope * size));
        const Mask is_close = hn::And(hn::Le(hn::Abs(next - offset_), size * all(last_step)),
                                      hn::Le(hn::Abs(value), slope * size * all(2 * last_step)));
        offset_ = hn::IfThenElse(hn::AndNot(is_done_, is_close), next, offset_);
        is_done_ = hn::Or(hn::Or(is_done_, is_close), hn::Le(high_ - low_, size * all(2 * epsilon)));
        move_to(next);
    }

    /// The root of the model whose poles give these slopes. A long step is taken from the near pole, and a
    /// short one from the current offset: neither sum then cancels.
    MORSE_INLINE V model_root(V near_slope, V far_slope, Mask is_long) const
    {
        const V to_near = hn::Neg(offset_);
        const V to_far = far_ - offset_;
        const V near_weight = to_near * to_near * near_slope;
        const V far_weight = to_far * to_far * far_slope;
        const V c = value_ - to_near * near_slope - to_far * far_slope;
        const V a = hn::IfThenElse(is_long, c * far_ + near_weight + far_weight,
                                   (to_near + to_far) * value_ - to_near * to_far * (near_slope + far_slope));
        const V b = hn::IfThenElse(is_long, near_weight * far_, to_near * to_far * value_);
        // The step solves c x^2 - a x + b = 0.
        const V half = c * far_ + far_weight - near_weight;
        const V size = hn::Sqrt(hn::MulAdd(half, half, all(4) * near_weight * far_weight));
        const V root = hn::IfThenElse(is_last_, hn::Neg(size), size);
        const Mask agree = hn::Gt(a * root, all(0));
        const V above = hn::IfThenElse(agree, b + b, a - root);
        const V below = hn::IfThenElse(agree, a + root, c + c);
        const V step = above / hn::IfThenElse(hn::Lt(hn::Abs(below), all(0x1p-700)), all(0x1p-700), below);
        return hn::IfThenZeroElse(is_long, offset_) + step;
    }

    MORSE_INLINE void move_to(V next)
    {
        const Mask is_inside = hn::And(hn::Gt(next, low_), hn::Lt(next, high_));
        offset_ =
            hn::IfThenElse(is_done_, offset_, hn::IfThenElse(is_inside, next, (low_ + high_) * all(0.5)));
    }

    const Secular<R>& equation_;
    Index first_;
    Index count_;
    Mask is_last_;
    Mask is_done_ = first_lanes<double>(0);
    Mask takes_side_ = first_lanes<double>(0);
    Mask is_from_right_ = first_lanes<double>(0);
    V origin_;
    V offset_;
    V low_;
    V high_;
    V far_;
    V near_z_;
    V value_;
};

template <class R>
bool find_roots(const Secular<R>& equation, Index first, Index count)
{
    for (Index i = first, end = first + count; i < end; i += width) {
        const Index some = std::min<Index>(width, end - i);
        if (!(equation.poles == Poles::Plain ? Roots<R, Poles::Plain>(equation, i, some).find()
                                             : Roots<R, Poles::Squared>(equation, i, some).find())) {
            return false;
        }
    }
    return true;
}

/// Loewner's formula: z(j)^2 is the product of root(i) - pole(j), over that of the other poles' distances.
template <class R, Poles Kind>
void fit_some_weights(const Secular<R>& equation, Index first, Index count)
{
    constexpr Index factors_per_division = 4;
    const V d = tabulate(first, count, [&](Index j) { return equation.d[j]; });
    V product = all(1);
    for (Index start = 0; start < equation.k; start += factors_per_division) {
        V above = all(1);
        V below = all(1);
        for (Index i = start; i < std::min(equation.k, start + factors_per_division); ++i) {
            const V distance = gap<Kind>(all(equation.d[i]), d);
            above = above * (gap<Kind>(all(equation.origin[i]), d) + all(equation.offset[i]));
            below = below * hn::IfThenElse(hn::Eq(distance, all(0)), all(1), distance);
        }
        product = product * (above / below);
    }
    const V signs = tabulate(first, count, [&](Index j) { return equation.z[j]; });
    store_first(hn::CopySign(hn::Sqrt(hn::Abs(product)), signs), equation.z + first, count);
}

template <class R>
void fit_weights(const Secular<R>& equation, Index first, Index count)
{
    const auto fit = equation.poles == Poles::Plain ? fit_some_weights<R, Poles::Plain>
                                                    : fit_some_weights<R, Poles::Squared>;
    for (Index j = first, end = first + count; j < end; j += width) {
        fit(equation, j, std::min<Index>(width, end - j));
    }
}

template <class R, Poles Kind, bool Left>
void form_vector(const Secular<R>& equation, Index i, R* x)
{
    const Tag<R> tag;
    const Index whole = equation.k / lanes<R> * lanes<R>;
    const Part<R> rest(equation.k - whole);
    const Vec<R> origin = hn::Set(tag, equation.origin[i]);
    const Vec<R> offset = hn::Set(tag, equation.offset[i]);
    // With this factor, no square overflows and the largest does not underflow.
    const R distance = std::abs(equation.offset[i]);
    const Vec<R> factor =
        hn::Set(tag, Left ? distance / (equation.origin[i] + std::sqrt(distance)) : distance);
    Vec<R> squares = hn::Zero(tag);
    const auto form = [&](Index j, const auto& part, hn::Mask<Tag<R>> is_inside) HWY_ATTR {
        const Vec<R> d = load(equation.d + j, part).re;
        const Vec<R> below = hn::IfThenElse(is_inside, gap<Kind>(d, origin) - offset, offset);
        Vec<R> element = load(equation.z + j, part).re * factor / below;
        if constexpr (Left) {
            element =
                hn::IfThenElse(hn::And(is_inside, hn::Eq(d, hn::Zero(tag))), hn::Neg(factor), element * d);
        }
        squares = hn::MulAdd(element, element, squares);
        return Pack<R>{element};
    };
    for (Index j = 0; j < whole; j += lanes<R>) {
        store(form(j, Whole{}, first_lanes<R>(lanes<R>)), x + j);
    }
    const Pack<R> tail = form(whole, rest, first_lanes<R>(equation.k - whole));
    const Pack<R> scale =
        splat(static_cast<R>(1 / std::sqrt(static_cast<double>(sum_of_lanes<R>({squares})))));
    for (Index j = 0; j < whole; j += lanes<R>) {
        store(mul(load(x + j), scale), x + j);
    }
    store(mul(tail, scale), x + whole, rest);
}

template <class R>
void vectors(const Secular<R>& equation, Index first, const Matrix<R>& S, bool left)
{
    const auto singular = left ? form_vector<R, Poles::Squared, true> : form_vector<R, Poles::Squared, false>;
    const auto form = equation.poles == Poles::Plain ? form_vector<R, Poles::Plain, false> : singular;
    for (Index i = 0; i < S.cols; ++i) {
        form(equation, first + i, &S(0, i));
    }
}

/// Enough to hide the time of a division.
constexpr int sturm_vectors = 4;

void count_eigenvalues(Index n, const double* d, const double* squares, const double* shifts, double* counts)
{
    const V least = all(std::numeric_limits<double>::min());
    V pivot[sturm_vectors];
    V count[sturm_vectors];
    for (int v = 0; v < sturm_vectors; ++v) {
        pivot[v] = all(1);
        count[v] = all(0);
    }
    for (Index i = 0; i < n; ++i) {
        MORSE_UNROLL
        for (int v = 0; v < sturm_vectors; ++v) {
            const V next = (all(d[i]) - load(shifts + v * width).re) - all(squares[i]) / pivot[v];
            const Mask is_negative = hn::Lt(next, least);
            pivot[v] = hn::IfThenElse(is_negative, hn::Min(next, hn::Neg(least)), next);
            count[v] = count[v] + hn::IfThenElseZero(is_negative, all(1));
        }
    }
    for (int v = 0; v < sturm_vectors; ++v) {
        store<double>({count[v]}, counts + v * width);
    }
}

template <class R>
constexpr SecularKernels<R> secular_kernels{find_roots<R>, fit_weights<R>, vectors<R>};
constexpr SturmKernels sturm_kernels{sturm_vectors * width, count_eigenvalues};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const SecularKernels<float>& family()
{
    return secular_kernels<float>;
}

template <>
const SecularKernels<double>& family()
{
    return secular_kernels<double>;
}

template <>
const SturmKernels& family()
{
    return sturm_kernels;
}

} // namespace morse::kernels::MORSE_TARGET
