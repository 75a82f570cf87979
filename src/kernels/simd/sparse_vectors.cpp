#include "kernels/sparse_vectors.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// The packs in a step.
template <class T>
constexpr int width = is_complex<T> ? 2 : 4;

/// A pass visits each vector in short bursts, which the processor's own prefetcher follows badly.
template <int Packs, class T>
MORSE_INLINE void fetch_ahead(const T* x)
{
    constexpr Index distance = 2048;
    MORSE_UNROLL
    for (Index line = 0; line < Packs * lanes<T> * Index{sizeof(T)}; line += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(x) + distance + line);
    }
}

template <int Packs, class T, class Lanes>
MORSE_INLINE void load_term(const VectorTerm<T>& term, Index i, const Lanes& which, Pack<T> (&x)[Packs])
{
    if (term.fetches) {
        fetch_ahead<Packs>(term.x + i);
    }
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        x[p] = load(term.x + i + p * lanes<T>, which);
    }
    if (term.weights != nullptr) {
        if (term.fetches) {
            fetch_ahead<Packs>(term.weights + i);
        }
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            x[p] = mul(x[p], load(term.weights + i + p * lanes<T>, which));
        }
    }
}

template <int Count, class T>
MORSE_INLINE void sum_step(Index i, const VectorTerm<T> (&terms)[Count], bool adds, T* y)
{
    Pack<T> total[width<T>];
    MORSE_UNROLL
    for (int p = 0; p < width<T>; ++p) {
        total[p] = adds ? load(y + i + p * lanes<T>) : zero<T>();
    }
    MORSE_UNROLL
    for (int t = 0; t < Count; ++t) {
        Pack<T> x[width<T>];
        load_term(terms[t], i, Whole(), x);
        MORSE_UNROLL
        for (int p = 0; p < width<T>; ++p) {
            total[p] = mul_add(splat(terms[t].factor), x[p], total[p]);
        }
    }
    MORSE_UNROLL
    for (int p = 0; p < width<T>; ++p) {
        store(total[p], y + i + p * lanes<T>);
    }
}

/// The last elements, one term at a time.
template <class T>
[[gnu::noinline]] void sum_edge(Index i, Index end, const VectorTerm<T>* terms, int count, T* y)
{
    for (; i < end; i += lanes<T>) {
        const Part<T> part(end - i);
        Pack<T> total = zero<T>();
        for (int t = 0; t < count; ++t) {
            Pack<T> x[1];
            load_term(terms[t], i, part, x);
            total = mul_add(splat(terms[t].factor), x[0], total);
        }
        store(total, y + i, part);
    }
}

template <int Count, class T>
void sum_some(Index first, Index end, const VectorTerm<T>* terms, bool adds, T* y)
{
    // Copies stay in registers, whatever is stored.
    VectorTerm<T> own[Count];
    MORSE_UNROLL
    for (int t = 0; t < Count; ++t) {
        own[t] = terms[t];
    }
    for (Index i = first; i < end; i += width<T> * lanes<T>) {
        sum_step(i, own, adds, y);
    }
}

/// A few streams at a time come from memory faster than many.
template <class T>
void sum(Index first, Index end, const VectorTerm<T>* terms, int count, T* y)
{
    constexpr decltype(&sum_some<1, T>) by_count[] = {sum_some<1, T>, sum_some<2, T>, sum_some<3, T>,
                                                      sum_some<most_aliased_terms, T>};
    const Index edge = count > 0 ? end - (end - first) % (width<T> * lanes<T>) : first;
    for (int t = 0; t < count; t += most_aliased_terms) {
        by_count[std::min(count - t, most_aliased_terms) - 1](first, edge, terms + t, t > 0, y);
    }
    sum_edge(edge, end, terms, count, y);
}

template <int Count, int Packs, class T, class Lanes>
MORSE_INLINE void dot_step(Index i, const Lanes& which, const VectorTerm<T>* left, const VectorTerm<T>& right,
                           Pack<T> (&totals)[Count][2])
{
    Pack<T> y[Packs];
    load_term(right, i, which, y);
    MORSE_UNROLL
    for (int t = 0; t < Count; ++t) {
        Pack<T> x[Packs];
        load_term(left[t], i, which, x);
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            totals[t][p % 2] = mul_add<true>(y[p], x[p], totals[t][p % 2]);
        }
    }
}

template <int Count, class T>
void some_dots(Index first, Index end, const VectorTerm<T>* left, const VectorTerm<T>& right,
               ComplexDouble* sums)
{
    Pack<T> totals[Count][2];
    MORSE_UNROLL
    for (int t = 0; t < Count; ++t) {
        totals[t][0] = totals[t][1] = zero<T>();
    }
    Index i = first;
    for (; i + width<T> * lanes<T> <= end; i += width<T> * lanes<T>) {
        dot_step<Count, width<T>>(i, Whole(), left, right, totals);
    }
    for (; i < end; i += lanes<T>) {
        dot_step<Count, 1>(i, Part<T>(end - i), left, right, totals);
    }
    MORSE_UNROLL
    for (int t = 0; t < Count; ++t) {
        sums[t] += ComplexDouble(sum_of_lanes(add(totals[t][0], totals[t][1])));
    }
}

template <class T>
void dots(Index first, Index end, const VectorTerm<T>* terms, int count, ComplexDouble* sums)
{
    constexpr int group = is_complex<T> ? 2 : 4;
    int t = 1;
    for (; t + group <= count; t += group) {
        some_dots<group>(first, end, terms + t, terms[0], sums + t - 1);
    }
    for (; t < count; ++t) {
        some_dots<1>(first, end, terms + t, terms[0], sums + t - 1);
    }
}

template <class T>
constexpr SparseVectorKernels<T> kernels_of = {sum<T>, dots<T>};

} // namespace

template <>
const SparseVectorKernels<float>& family()
{
    return kernels_of<float>;
}
template <>
const SparseVectorKernels<double>& family()
{
    return kernels_of<double>;
}
template <>
const SparseVectorKernels<ComplexFloat>& family()
{
    return kernels_of<ComplexFloat>;
}
template <>
const SparseVectorKernels<ComplexDouble>& family()
{
    return kernels_of<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
