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
        __builtin_prefetch(reinterpret_cast<const char*>(x) + distance + line, 0, 2);
    }
}

template <int Packs, class T, class Lanes>
MORSE_INLINE void load_term(const VectorTerm<T>& term, Index i, const Lanes& which, Pack<T> (&x)[Packs])
{
    fetch_ahead<Packs>(term.x + i);
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        x[p] = load(term.x + i + p * lanes<T>, which);
    }
    if (term.weights != nullptr) {
        fetch_ahead<Packs>(term.weights + i);
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            x[p] = mul(x[p], load(term.weights + i + p * lanes<T>, which));
        }
    }
}

template <int Packs, class T, class Lanes>
MORSE_INLINE void sum_step(Index i, const Lanes& which, const VectorTerm<T>* terms, int count, T* y)
{
    Pack<T> total[Packs];
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        total[p] = zero<T>();
    }
    for (int t = 0; t < count; ++t) {
        Pack<T> x[Packs];
        load_term(terms[t], i, which, x);
        const Pack<T> factor = splat(terms[t].factor);
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            total[p] = mul_add(factor, x[p], total[p]);
        }
    }
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        store(total[p], y + i + p * lanes<T>, which);
    }
}

template <class T>
void sum(Index first, Index end, const VectorTerm<T>* terms, int count, T* y)
{
    Index i = first;
    for (; i + width<T> * lanes<T> <= end; i += width<T> * lanes<T>) {
        sum_step<width<T>>(i, Whole(), terms, count, y);
    }
    for (; i < end; i += lanes<T>) {
        sum_step<1>(i, Part<T>(end - i), terms, count, y);
    }
}

template <int Packs, class T, class Lanes>
MORSE_INLINE void dot_step(Index i, const Lanes& which, const VectorTerm<T>& left, const VectorTerm<T>& right,
                           Pack<T>* total)
{
    Pack<T> x[Packs];
    Pack<T> y[Packs];
    load_term(left, i, which, x);
    load_term(right, i, which, y);
    MORSE_UNROLL
    for (int p = 0; p < Packs; ++p) {
        total[p] = mul_add<true>(y[p], x[p], total[p]);
    }
}

template <class T>
void dots(Index first, Index end, const VectorTerm<T>* terms, int count, ComplexDouble* sums)
{
    for (int t = 1; t < count; ++t) {
        Pack<T> total[width<T>];
        MORSE_UNROLL
        for (int p = 0; p < width<T>; ++p) {
            total[p] = zero<T>();
        }
        Index i = first;
        for (; i + width<T> * lanes<T> <= end; i += width<T> * lanes<T>) {
            dot_step<width<T>>(i, Whole(), terms[t], terms[0], total);
        }
        for (; i < end; i += lanes<T>) {
            dot_step<1>(i, Part<T>(end - i), terms[t], terms[0], total);
        }
        MORSE_UNROLL
        for (int p = 1; p < width<T>; ++p) {
            total[0] = add(total[0], total[p]);
        }
        sums[t - 1] += ComplexDouble(sum_of_lanes(total[0]));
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
