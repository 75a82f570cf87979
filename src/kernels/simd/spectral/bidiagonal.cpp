// The steps of the reduction to bidiagonal form.
#include "kernels/bidiagonal.hpp"

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
MORSE_INLINE Index vector_start(Index i)
{
    return i & -Index{lanes<T>};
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

} // namespace morse::kernels::MORSE_TARGET
