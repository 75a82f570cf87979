// Level 1 kernels that reduce vectors to one number.
#include "kernels/simd/fill.hpp"

#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Selects the first elements of a run.
struct Leading {
    Index count;
};

template <class T>
struct Contiguous {
    const T* data;

    Contiguous from(Index i) const { return {data + i}; }
    MORSE_INLINE Run<T> at(Index i, Whole /*all*/) const { return load_run(data + i); }
    MORSE_INLINE Run<T> at(Index i, Some some) const { return load_run(data + i, some); }
    MORSE_INLINE Run<T> at(Index i, Leading leading) const
    {
        return at(i, Some{leading_bits<T>(leading.count)});
    }
};

template <class T>
struct Strided {
    const T* data;
    Index stride;

    Strided from(Index i) const { return {data + i * stride, stride}; }
    MORSE_INLINE Run<T> at(Index i, Whole /*all*/) const
    {
        return gather<width<T>>(data + i * stride, stride);
    }
    MORSE_INLINE Run<T> at(Index i, Leading leading) const
    {
        return gather<width<T>>(data + i * stride, stride, leading.count);
    }
};

/// Feeds the last `count` elements, which are too few to reach every sum.
template <int K, int W, int U, class Sum, class Step>
MORSE_INLINE void finish(Sum (&sums)[U], Index i, Index count, const Step& step)
{
    if constexpr (K + 1 < U) {
        if (count >= (K + 1) * W) {
            sums[K] = step(sums[K], i + K * W, Whole());
            return finish<K + 1, W>(sums, i, count, step);
        }
    }
    if (count > K * W) {
        sums[K] = step(sums[K], i + K * W, Leading{count - K * W});
    }
}

/// Feeds all elements, with aligned loads if there are many.
template <int U, class T, class Sum, class Step>
MORSE_INLINE void feed(Sum (&sums)[U], Index n, Contiguous<T> x, const Step& step)
{
    constexpr int W = width<T>;
    Index i = 0;
    if (n >= U * W) {
        if (const Index skipped = misalignment(x.data); n >= 16 * W && skipped != 0) {
            sums[U - 1] = step(sums[U - 1], -skipped, Some{bits_between<T>(skipped, W)});
            i = W - skipped;
        }
        do {
            MORSE_UNROLL
            for (int k = 0; k < U; ++k) {
                sums[k] = step(sums[k], i + k * W, Whole());
            }
            i += U * W;
        } while (i + U * W <= n);
    }
    finish<0, W>(sums, i, n - i, step);
}

/// Gathering is long code, so there is one copy of it, and the sums turn one place after each run.
template <int U, class T, class Sum, class Step>
MORSE_INLINE void feed(Sum (&sums)[U], Index n, Strided<T> /*x*/, const Step& step)
{
    constexpr int W = width<T>;
    Index i = 0;
    for (; i + W <= n; i += W) {
        const Sum advanced = step(sums[0], i, Whole());
        MORSE_UNROLL
        for (int k = 1; k < U; ++k) {
            sums[k - 1] = sums[k];
        }
        sums[U - 1] = advanced;
    }
    if (i < n) {
        sums[0] = step(sums[0], i, Leading{n - i});
    }
}

/// Feeds n elements to U sums by sums[k] = step(sums[k], i, which lanes), and combines the sums. Elements
/// that lie a multiple of U runs apart share a lane of a sum, whatever the stride and the alignment.
template <int U, class Source, class Sum, class Step, class Combine>
MORSE_INLINE Sum reduce(Index n, Source x, Sum start, const Step& step, Combine combine)
{
    Sum sums[U];
    MORSE_UNROLL
    for (int k = 0; k < U; ++k) {
        sums[k] = start;
    }
    feed(sums, n, x, step);
    return tree_of<U / 2>(sums, combine);
}

/// Combines all real and imaginary parts.
template <class T, class Combine>
MORSE_INLINE Real<T> across(Run<T> run, Combine combine)
{
    const Run<T, 1> last = halved<1>(run, combine);
    if constexpr (is_complex<T>) {
        return combine(last, swapped(last)).first_real();
    } else {
        return last.first_real();
    }
}

/// Two sums that advance together.
template <class T>
struct TwoRuns {
    Run<T> first;
    Run<T> second;

    MORSE_INLINE TwoRuns operator+(TwoRuns other) const
    {
        return {first + other.first, second + other.second};
    }
};

template <class T, class Source>
MORSE_INLINE void dot_of(Index n, Source x, Source y, bool conjugate_x, T* result)
{
    const auto zero = Run<T>::filled(0);
    if constexpr (is_complex<T>) {
        const auto step = [&](TwoRuns<T> sum, Index i, auto which) MORSE_INLINE_LAMBDA {
            const Run<T> a = x.at(i, which);
            const Run<T> b = y.at(i, which);
            return TwoRuns<T>{fused(a, b, sum.first), fused(a, swapped(b), sum.second)};
        };
        const TwoRuns<T> sum = reduce<4>(n, x, TwoRuns<T>{zero, zero}, step, Plus());
        Run<T> terms[] = {sum.first * conjugator<T>(!conjugate_x), sum.second * conjugator<T>(conjugate_x)};
        lane_sums<1>(terms).store(result);
    } else {
        const auto step = [&](Run<T> sum, Index i, auto which)
                              MORSE_INLINE_LAMBDA { return fused(x.at(i, which), y.at(i, which), sum); };
        *result = across(reduce<4>(n, x, zero, step, Plus()), Plus());
    }
}

// Strided code stays out of line, so that contiguous calls do not save the registers that it needs.

template <class T, bool ConjugateX>
HWY_NOINLINE void strided_dot(Index n, const T* x, Index incx, const T* y, Index incy, T* result)
{
    dot_of(n, Strided<T>{x, incx}, Strided<T>{y, incy}, ConjugateX, result);
}

template <class T, bool ConjugateX>
void dot(Index n, const T* x, Index incx, const T* y, Index incy, T* result)
{
    if (incx != 1 || incy != 1) [[unlikely]] {
        return strided_dot<T, ConjugateX>(n, x, incx, y, incy, result);
    }
    dot_of(n, Contiguous<T>{x}, Contiguous<T>{y}, ConjugateX, result);
}

MORSE_INLINE TwoRuns<double> promoted(Run<float> run)
{
    const Tag<double> wide;
#if HWY_TARGET == HWY_SCALAR
    return {{hn::PromoteTo(wide, run.v)}, Run<double>::filled(0)};
#else
    const hn::Half<Tag<float>> half;
    return {{hn::PromoteTo(wide, hn::LowerHalf(half, run.v))},
            {hn::PromoteTo(wide, hn::UpperHalf(half, run.v))}};
#endif
}

template <class Source>
double wide_dot_of(Index n, Source x, Source y)
{
    const auto step = [&](TwoRuns<double> sum, Index i, auto which) MORSE_INLINE_LAMBDA {
        const TwoRuns<double> a = promoted(x.at(i, which));
        const TwoRuns<double> b = promoted(y.at(i, which));
        return TwoRuns<double>{fused(a.first, b.first, sum.first), fused(a.second, b.second, sum.second)};
    };
    const auto zero = Run<double>::filled(0);
    const TwoRuns<double> sum = reduce<2>(n, x, TwoRuns<double>{zero, zero}, step, Plus());
    return across(sum.first + sum.second, Plus());
}

double wide_dot(Index n, const float* x, Index incx, const float* y, Index incy)
{
    return incx == 1 && incy == 1 ? wide_dot_of(n, Contiguous<float>{x}, Contiguous<float>{y})
                                  : wide_dot_of(n, Strided<float>{x, incx}, Strided<float>{y, incy});
}

template <class T, class Reduction>
HWY_NOINLINE auto of_strided(Index n, const T* x, Index incx)
{
    return Reduction::of(n, Strided<T>{x, incx});
}

template <class T, class Reduction>
auto of_vector(Index n, const T* x, Index incx)
{
    return incx == 1 ? Reduction::of(n, Contiguous<T>{x}) : of_strided<T, Reduction>(n, x, incx);
}

template <class T>
struct Asum {
    template <class Source>
    static MORSE_INLINE Real<T> of(Index n, Source x)
    {
        const auto step = [&](Run<T> sum, Index i, auto which)
                              MORSE_INLINE_LAMBDA { return sum + absolute(x.at(i, which)); };
        return across(reduce<4>(n, x, Run<T>::filled(0), step, Plus()), Plus());
    }
};

/// Squares the elements as they are, but clamped so that nothing overflows. Only a sum that shows clamping,
/// or that is small enough for underflow to matter, is formed again with a power of two as its unit.
template <class T>
struct Squares {
    using R = Real<T>;
    static constexpr bool is_single = sizeof(R) == 4;
    static constexpr R clamp = is_single ? R(0x1p44) : R(0x1p486);
    static constexpr R least_sum = is_single ? R(0x1p-80) : R(0x1p-900);
    static constexpr R large_unit = is_single ? R(0x1p84) : R(0x1p600);
    static constexpr R small_unit = is_single ? R(0x1p-86) : R(0x1p-600);

    template <class Source, class Prepare>
    static MORSE_INLINE R sum_of(Index n, Source x, const Prepare& prepare)
    {
        const auto step = [&](Run<T> sum, Index i, auto which) MORSE_INLINE_LAMBDA {
            const Run<T> part = prepare(x.at(i, which));
            return fused(part, part, sum);
        };
        return across(reduce<4>(n, x, Run<T>::filled(0), step, Plus()), Plus());
    }

    template <class Source>
    static HWY_NOINLINE SumOfSquares<R> scaled(Index n, Source x, R unit)
    {
        const auto factor = Run<T>::filled(1 / unit);
        return {sum_of(n, x, [&](Run<T> run) MORSE_INLINE_LAMBDA { return run * factor; }), unit};
    }

    template <class Source>
    static MORSE_INLINE SumOfSquares<R> of(Index n, Source x)
    {
        const auto limit = Run<T>::filled(clamp);
        const R sum =
            sum_of(n, x, [&](Run<T> run) MORSE_INLINE_LAMBDA { return smaller(absolute(run), limit); });
        if (sum >= least_sum && sum < clamp * clamp) [[likely]] {
            return {sum, 1};
        }
        return scaled(n, x, sum < least_sum ? small_unit : large_unit);
    }
};

struct Larger {
    template <class Value>
    MORSE_INLINE Value operator()(Value a, Value b) const
    {
        return larger(a, b);
    }
};

/// Finds the block with the largest element, and then searches that block alone.
template <class T>
struct Iamax {
    static constexpr int W = width<T>;

    static MORSE_INLINE Run<T> magnitudes(Run<T> run)
    {
        const Run<T> size = absolute(run);
        if constexpr (is_complex<T>) {
            return size + swapped(size);
        } else {
            return size;
        }
    }

    /// The first element whose magnitude is `size`, or -1.
    static MORSE_INLINE Index find(Run<T> run, Real<T> size)
    {
#if HWY_TARGET == HWY_SCALAR
        return magnitudes(run).first_real() == size ? 0 : -1;
#else
        return hn::FindFirstTrue(Tag<T>(), hn::Eq(magnitudes(run).v, Run<T>::filled(size).v)) >>
               (parts<T> - 1);
#endif
    }

    template <class Source>
    static MORSE_INLINE Real<T> largest(Index n, Source x)
    {
        const auto step = [&](Run<T> most, Index i, auto which)
                              MORSE_INLINE_LAMBDA { return larger(magnitudes(x.at(i, which)), most); };
        return halved<1>(reduce<4>(n, x, Run<T>::filled(0), step, Larger()), Larger()).first_real();
    }

    /// The first element of [i, n) whose magnitude is `most`.
    template <class Source>
    static MORSE_INLINE Index search(Index i, Index n, Source x, Real<T> most)
    {
        if (most <= 0) [[unlikely]] {
            return 0;
        }
        for (; i + W < n; i += W) {
            if (const Index lane = find(x.at(i, Whole()), most); lane >= 0) {
                return i + lane;
            }
        }
        return i + std::max<Index>(0, find(x.at(i, Leading{n - i}), most));
    }

    template <class Source>
    static HWY_NOINLINE Index of_blocks(Index n, Source x)
    {
        constexpr Index block = (std::is_same_v<Source, Contiguous<T>> ? 128 : 16) * W;
        Real<T> most = 0;
        Index best = 0;
        for (Index first = 0; first < n; first += block) {
            const Real<T> size = largest(std::min(block, n - first), x.from(first));
            best = size > most ? first : best;
            most = size > most ? size : most;
        }
        return search(best, n, x, most);
    }

    static MORSE_INLINE Index of(Index n, Contiguous<T> x)
    {
        return n < 16 * W ? search(0, n, x, largest(n, x)) : of_blocks(n, x);
    }

    static MORSE_INLINE Index of(Index n, Strided<T> x)
    {
        if (n > 64) {
            return of_blocks(n, x);
        }
        // Gathering a short vector twice costs more than this.
        Real<T> most = 0;
        Index best = 0;
        for (Index i = 0; i < n; ++i) {
            const Real<T> size = abs1(x.data[i * x.stride]);
            best = size > most ? i : best;
            most = size > most ? size : most;
        }
        return best;
    }
};

} // namespace

template <class T>
void fill(ReductionKernels<T>& kernels)
{
    kernels = {{dot<T, false>, dot<T, is_complex<T>>},
               nullptr,
               of_vector<T, Asum<T>>,
               of_vector<T, Squares<T>>,
               of_vector<T, Iamax<T>>};
    if constexpr (std::is_same_v<T, float>) {
        kernels.wide_dot = wide_dot;
    }
}

template void fill(ReductionKernels<float>&);
template void fill(ReductionKernels<double>&);
template void fill(ReductionKernels<ComplexFloat>&);
template void fill(ReductionKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
