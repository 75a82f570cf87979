// Products and Gauss-Seidel sweeps on slices. A lane of a vector is a row.
#include "kernels/sparse_matrix.hpp"

#include <utility>

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Separate loads and insertions measure up to twice as fast as the gather instructions.
template <class R, int Stride, class Offset, std::size_t... Lane>
MORSE_INLINE Vec<R> gather_reals(const R* x, const Offset* at, std::index_sequence<Lane...> /*lanes*/)
{
    using Native [[gnu::vector_size(sizeof(R) * sizeof...(Lane))]] = R;
    const Native gathered = {x[Index{Stride} * at[Lane]]...};
    Vec<R> result;
    std::memcpy(&result.raw, &gathered, sizeof gathered);
    return result;
}

template <class T, class Offset>
MORSE_INLINE Pack<T> gather(const T* x, const Offset* at)
{
    using R = Real<T>;
    constexpr std::make_index_sequence<lanes<T>> all;
    const auto* reals = reinterpret_cast<const R*>(x);
    if constexpr (is_complex<T>) {
        return {gather_reals<R, 2>(reals, at, all), gather_reals<R, 2>(reals + 1, at, all)};
    } else {
        return {gather_reals<R, 1>(reals, at, all)};
    }
}

/// sum + a x, where padding must not pick up a NaN from x.
template <class T>
MORSE_INLINE Pack<T> add_slot(Pack<T> a, Pack<T> x, Pack<T> sum)
{
    auto padding = hn::Eq(a.re, hn::Zero(Tag<T>()));
    if constexpr (is_complex<T>) {
        padding = hn::And(padding, hn::Eq(a.im, hn::Zero(Tag<T>())));
    }
    return mul_add(a, choose<T>(padding, zero<T>(), x), sum);
}

template <class T, class Offset>
MORSE_INLINE Pack<T> gathered_product(const Slice<T>& slice, Index lane, const T* x, Pack<T> centre)
{
    const auto* at = static_cast<const Offset*>(slice.index);
    Pack<T> sum = zero<T>();
    for (Index k = lane; k < Index{slice.slots} * slice_rows; k += slice_rows) {
        sum = add_slot(load(slice.values + k), sub(gather(x, at + k), centre), sum);
    }
    return sum;
}

template <class T>
[[gnu::noinline]] void row_products(const Slice<T>& slice, Index lane, const T* x, T* centres_then_sums)
{
    const auto* starts = static_cast<const std::int32_t*>(slice.index);
    const std::int32_t* columns = starts + slice_rows + 1;
    for (Index i = 0; i < lanes<T>; ++i) {
        T sum = 0;
        for (Index k = starts[lane + i]; k < starts[lane + i + 1]; ++k) {
            sum += slice.values[k] != T(0) ? slice.values[k] * (x[columns[k]] - centres_then_sums[i]) : T(0);
        }
        centres_then_sums[i] = sum;
    }
}

template <class T>
[[gnu::noinline]] Vec<T> irregular_product(const Slice<T>& slice, Index lane, const T* x, Vec<T> centre_re,
                                           Vec<T>* imaginary)
{
    Pack<T> centre = zero<T>();
    centre.re = centre_re;
    if constexpr (is_complex<T>) {
        centre.im = *imaginary;
    }
    Pack<T> sum;
    if (slice.kind == SliceKind::Narrow) {
        sum = gathered_product<T, std::uint16_t>(slice, lane, x + slice.origin, centre);
    } else if (slice.kind == SliceKind::Wide) {
        sum = gathered_product<T, std::int32_t>(slice, lane, x, centre);
    } else {
        T sums[lanes<T>];
        store(centre, sums);
        row_products(slice, lane, x, sums);
        sum = load(sums);
    }
    if constexpr (is_complex<T>) {
        *imaginary = sum.im;
    }
    return sum.re;
}

/// The sums of a(i, j) (x[j] - centre[i]) for the pack of rows that starts at `row`.
template <class T>
MORSE_INLINE Pack<T> product(const Slice<T>* A, Index row, const T* x, Pack<T> centre)
{
    const Slice<T>& slice = A[static_cast<std::size_t>(row) / slice_rows];
    const Index lane = row & (slice_rows - 1);
    if (slice.kind != SliceKind::Diagonals) {
        if constexpr (is_complex<T>) {
            centre.re = irregular_product(slice, lane, x, centre.re, &centre.im);
        } else {
            centre.re = irregular_product<T>(slice, lane, x, centre.re, nullptr);
        }
        return centre;
    }
    const auto* distances = static_cast<const std::int32_t*>(slice.index);
    Pack<T> sum = zero<T>();
    for (Index k = 0; k < Index{slice.slots}; ++k) {
        sum = add_slot(load(slice.values + k * slice_rows + lane), sub(load(x + row + distances[k]), centre),
                       sum);
    }
    return sum;
}

template <class T>
MORSE_INLINE Pack<T> product(const Slice<T>* A, Index row, const T* x)
{
    return product(A, row, x, zero<T>());
}

/// The compiler vectorises only loops that leave no remainder.
template <class Body>
MORSE_INLINE void for_each_element(Index first, Index end, const Body& body)
{
    const Index whole = (end - first) & -Index{slice_rows};
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index i = 0; i < whole; ++i) {
        body(first + i);
    }
    for (Index i = first + whole; i < end; ++i) {
        body(i);
    }
}

/// Later slices' values follow these. The processor's prefetcher loses them whenever a solver turns to its
/// vectors.
template <int Direction = 1, class T>
MORSE_INLINE void fetch_later_values(const Slice<T>* A, Index row)
{
    constexpr Index distance = 8192;
    if (row % slice_rows != 0) {
        return;
    }
    const Slice<T>& slice = A[static_cast<std::size_t>(row) / slice_rows];
    const Index bytes = std::min(distance, Index{slice.slots} * slice_rows * Index{sizeof(T)});
    for (Index line = 0; line < bytes; line += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(slice.values) + Direction * distance + line);
    }
}

/// The processor's prefetcher is slower to follow many streams downwards.
template <class... T>
MORSE_INLINE void fetch_earlier(Index row, const T*... vectors)
{
    (__builtin_prefetch(reinterpret_cast<const char*>(vectors + row) - 2048), ...);
}

/// Sums for some packs of a slice with diagonals, from row `row` on. One loop over the slots serves them all.
template <int Packs, class T>
MORSE_INLINE void diagonal_products(const Slice<T>& slice, Index row, const T* x, Pack<T> (&sums)[Packs])
{
    const Index lane = row & (slice_rows - 1);
    const auto* distances = static_cast<const std::int32_t*>(slice.index);
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        sums[p] = zero<T>();
    }
    if (slice.kind == SliceKind::Folded) {
        const auto* own = static_cast<const std::int32_t* const*>(slice.index);
        const auto* borrowed = reinterpret_cast<const BorrowedSlot<T>*>(own + 1);
        distances = *own;
        for (Index k = 0; k < slice.origin; ++k) {
            const Index distance = distances[k - slice.origin];
            const auto turn =
                hn::Set(Tag<T>(), static_cast<Real<T>>(slice_rows - lane - (distance & (slice_rows - 1))));
            MORSE_UNROLL
            for (int p = 0; p < Packs; ++p) {
                const Index i = p * lanes<T>;
                const Pack<T> a =
                    choose<T>(hn::Lt(hn::Iota(Tag<T>(), i), turn), load(borrowed[k].head + lane + i),
                              load(borrowed[k].tail + lane + i));
                sums[p] = add_slot(conjugated(a), load(x + row + distance + i), sums[p]);
            }
        }
    }
    const T* values = slice.values + lane;
    for (Index k = 0; k < Index{slice.slots}; ++k, values += slice_rows) {
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            sums[p] =
                add_slot(load(values + p * lanes<T>), load(x + row + distances[k] + p * lanes<T>), sums[p]);
        }
    }
}

template <class T>
void multiply(const Slice<T>* A, Index first, Index count, const T* x, T* y)
{
    constexpr int packs = std::min(slice_rows / lanes<T>, is_complex<T> ? 2 : 4);
    for (Index top = 0; top < count; top += packs * lanes<T>) {
        fetch_later_values(A, first + top);
        const Slice<T>& slice = A[static_cast<std::size_t>(first + top) / slice_rows];
        Pack<T> sums[packs];
        if (slice.kind == SliceKind::Diagonals || slice.kind == SliceKind::Folded) {
            diagonal_products(slice, first + top, x, sums);
        } else {
            MORSE_UNROLL
            for (int p = 0; p < packs; ++p) {
                sums[p] = product(A, first + top + p * lanes<T>, x);
            }
        }
        MORSE_UNROLL
        for (int p = 0; p < packs; ++p) {
            if (const Index i = top + p * lanes<T>; i + lanes<T> <= count) {
                store(sums[p], y + i);
            } else if (i < count) {
                store(sums[p], y + i, Part<T>(count - i));
            }
        }
    }
}

/// Solves x[i] = t[i] + c[i] x[i - Direction] across the lanes of one pack after another. Each step doubles
/// the distance that a lane looks back, and only the last multiply-add waits for the pack before.
template <class T, int Direction>
class Recurrence {
public:
    MORSE_INLINE Recurrence() : carry_(zero<T>())
    {
        for (int step = 0; step <= steps; ++step) {
            std::int32_t from[lanes<T>];
            for (int lane = 0; lane < lanes<T>; ++lane) {
                from[lane] = step < steps ? (lane - Direction * (1 << step)) & (lanes<T> - 1)
                                          : (1 + Direction) / 2 * (lanes<T> - 1);
            }
            sources_[step] = hn::SetTableIndices(Tag<T>(), from);
        }
    }

    MORSE_INLINE Pack<T> solve(Pack<T> t, Pack<T> c)
    {
        MORSE_UNROLL
        for (int step = 0; step < steps; ++step) {
            const auto done =
                Direction > 0 ? first_lanes<T>(1 << step) : hn::Not(first_lanes<T>(lanes<T> - (1 << step)));
            t = choose<T>(done, t, mul_add(c, moved(t, step), t));
            c = choose<T>(done, c, mul(c, moved(c, step)));
        }
        t = mul_add(c, carry_, t);
        carry_ = moved(t, steps);
        return t;
    }

private:
    static constexpr int steps = __builtin_ctz(lanes<T>);

    MORSE_INLINE Pack<T> moved(Pack<T> x, int step) const
    {
        x.re = hn::TableLookupLanes(x.re, sources_[step]);
        if constexpr (is_complex<T>) {
            x.im = hn::TableLookupLanes(x.im, sources_[step]);
        }
        return x;
    }

    Pack<T> carry_;
    decltype(hn::SetTableIndices(Tag<T>(), static_cast<const std::int32_t*>(nullptr))) sources_[steps + 1];
};

template <class T>
void forward(const Splitting<T>& split, Index first, Index end, const T* r, T* x)
{
    const Splitting<T> A = split;
    Recurrence<T, 1> recurrence;
    for (Index i = first; i < end; i += lanes<T>) {
        fetch_later_values(A.lower, i);
        const Pack<T> t = sub(load(r + i), product(A.lower, i, x));
        store(recurrence.solve(t, sub(zero<T>(), load(A.before + i))), x + i);
    }
}

template <class T>
void restrict_residual(const Splitting<T>& split, Index first, Index end, const T* x,
                       const std::int32_t* aggregates, T* sums)
{
    const Splitting<T> A = split;
    constexpr Index run = 256;
    alignas(64) Real<T> buffer[run * parts<T>];
    auto* excess = reinterpret_cast<T*>(buffer);
    for (Index top = first; top < end; top += run) {
        const Index count = std::min(run, end - top);
        for (Index i = top; i < top + count; i += lanes<T>) {
            fetch_later_values(A.upper, i);
            const Pack<T> sum = add(product(A.upper, i, x), product(A.rest, i, x));
            store(mul(load(A.pivots + i), mul_add(load(A.after + i), load(x + i + 1), sum)),
                  excess + (i - top));
        }
        // Neighbours often share an aggregate, and would wait for each other's sums.
        constexpr Index strands = 4;
        for (Index i = 0; i < count / strands; ++i) {
            MORSE_UNROLL
            for (Index strand = 0; strand < strands; ++strand) {
                const Index k = i + strand * (count / strands);
                if (const Index aggregate = aggregates[top + k]; aggregate >= 0) {
                    sums[aggregate] -= excess[k];
                }
            }
        }
    }
}

template <class T>
void scale_by(Index first, Index end, const T* d, T* x)
{
    for_each_element(first, end, [&](Index i) HWY_ATTR { x[i] *= d[i]; });
}

template <class T>
void prolong(Index first, Index end, const std::int32_t* aggregates, const T* coarse, T* x)
{
    for (Index i = first; i < end; i += lanes<T>) {
        store(add(load(x + i), gather(coarse, aggregates + i)), x + i);
    }
}

template <class T>
void backward(const Splitting<T>& split, Index first, Index end, const T* r, const T* x, T* y)
{
    const Splitting<T> A = split;
    Recurrence<T, -1> recurrence;
    for (Index i = end - lanes<T>; i >= first; i -= lanes<T>) {
        fetch_later_values<-1>(A.upper, i);
        fetch_earlier(i, A.after, x);
        Pack<T> t = load(x + i);
        if (r != nullptr) {
            fetch_later_values<-1>(A.lower, i);
            fetch_earlier(i, A.before, r);
            t = sub(mul_sub(load(A.before + i), load(x + i - 1), load(r + i)), product(A.lower, i, x));
        }
        t = sub(t, product(A.rest, i, x));
        store(recurrence.solve(sub(t, product(A.upper, i, y)), sub(zero<T>(), load(A.after + i))), y + i);
    }
}

/// A x comes from differences of x's elements. For a smooth x, the plain sum would cancel every digit.
template <class T>
void subtract_product(const Splitting<T>& split, Index first, Index end, float weight, const T* x, T* r)
{
    const Splitting<T> A = split;
    for (Index i = first; i < end; i += lanes<T>) {
        const Pack<T> centre = load(x + i);
        Pack<T> sum = mul(load(A.row_sums + i), centre);
        sum = mul_add(load(A.before + i), sub(load(x + i - 1), centre), sum);
        sum = mul_add(load(A.after + i), sub(load(x + i + 1), centre), sum);
        sum = add(sum, product(A.rest, i, x, centre));
        sum = add(sum, add(product(A.lower, i, x, centre), product(A.upper, i, x, centre)));
        store(mul_sub(splat(T(weight)), sum, load(r + i)), r + i);
    }
}

/// Rises with |x|, and unlike a float's maximum, the compiler may vectorise an integer's.
MORSE_INLINE std::int32_t size_bits(float x)
{
    return __builtin_bit_cast(std::int32_t, x) & 0x7fffffff;
}

/// y[i] = value(i). Returns the largest size_bits().
template <class Value>
MORSE_INLINE std::int32_t narrow_reals(Index first, Index end, const Value& value, float* y)
{
    std::int32_t largest = 0;
    for_each_element(first, end, [&](Index i) HWY_ATTR {
        y[i] = static_cast<float>(value(i));
        largest = std::max(largest, size_bits(y[i]));
    });
    return largest;
}

template <class T>
float narrow(Index first, Index end, Real<T> scale, const T* d, const T* x, Single<T>* y)
{
    std::int32_t largest = 0;
    if constexpr (is_complex<T>) {
        // The compiler vectorises no complex product.
        constexpr Index run = 128;
        alignas(64) Real<T> products[2 * run];
        for (Index top = first; top < end; top += run) {
            const Index count = std::min(run, end - top);
            for (Index i = 0; i < count; i += lanes<T>) {
                const Part<T> part(count - i);
                store(mul(load(d + top + i, part), load(x + top + i, part)),
                      reinterpret_cast<T*>(products) + i);
            }
            const auto value = [&](Index i) HWY_ATTR { return products[i] * scale; };
            largest = std::max(largest, narrow_reals(0, 2 * count, value, reinterpret_cast<float*>(y + top)));
        }
    } else {
        largest = narrow_reals(
            first, end, [&](Index i) HWY_ATTR { return d[i] * x[i] * scale; }, y);
    }
    return __builtin_bit_cast(float, largest);
}

template <class T>
void widen(Index first, Index end, Real<T> scale, const Single<T>* x, T* y)
{
    for_each_element(first, end, [&](Index i) HWY_ATTR { y[i] = static_cast<T>(x[i]) * scale; });
}

template <class T>
void add_and_scale(Index first, Index end, float weight, const T* x, T* y)
{
    for (Index i = first; i < end; i += lanes<T>) {
        store(mul(splat(T(weight)), add(load(x + i), load(y + i))), y + i);
    }
}

template <class T>
constexpr SliceKernels<T> slice_kernels{multiply<T>, narrow<T>, widen<T>};

template <class T>
constexpr CycleKernels<T> cycle_kernels{forward<T>,          restrict_residual<T>, prolong<T>, backward<T>,
                                        subtract_product<T>, add_and_scale<T>,     scale_by<T>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const SliceKernels<float>& family()
{
    return slice_kernels<float>;
}

template <>
const SliceKernels<double>& family()
{
    return slice_kernels<double>;
}

template <>
const SliceKernels<ComplexFloat>& family()
{
    return slice_kernels<ComplexFloat>;
}

template <>
const SliceKernels<ComplexDouble>& family()
{
    return slice_kernels<ComplexDouble>;
}

template <>
const CycleKernels<float>& family()
{
    return cycle_kernels<float>;
}

template <>
const CycleKernels<ComplexFloat>& family()
{
    return cycle_kernels<ComplexFloat>;
}

} // namespace morse::kernels::MORSE_TARGET
