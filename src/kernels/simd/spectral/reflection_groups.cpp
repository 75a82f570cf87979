// Reflections on a strip whose rows are a few vectors. The products with all of a group stay in registers
// between the pass that finds them and the pass that subtracts their multiples.
#include "kernels/reflection_groups.hpp"

#include "kernels/family.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
constexpr int most_packs = is_complex<T> ? vector_registers / 16 : 3;
template <class T>
constexpr int long_count = !is_complex<T> && vector_registers == 32 ? 8 : 4;

/// The multiples of the vectors to subtract.
template <class T, int Count, int Packs>
struct Multiples {
    static constexpr Index row_size = Packs * lanes<T> * parts<T>;

    MORSE_INLINE void add_row(const T* v, Index stride, const Real<T>* row)
    {
        Pack<T> z[Packs];
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            z[p] = load_split<T>(row + p * lanes<T>, Packs * lanes<T>);
        }
        MORSE_UNROLL
        for (int j = 0; j < Count; ++j) {
            const Pack<T> element = splat(v[j * stride]);
            MORSE_UNROLL
            for (int p = 0; p < Packs; ++p) {
                x[j][p] = mul_add<true>(z[p], element, x[j][p]);
            }
        }
    }

    /// Each reflection meets what the later ones have left.
    MORSE_INLINE void substitute(const T* coefficients)
    {
        MORSE_UNROLL
        for (int l = Count - 1; l >= 0; --l) {
            MORSE_UNROLL
            for (int p = 0; p < Packs; ++p) {
                x[l][p] = mul(x[l][p], splat(coefficients[l * Count + l]));
                MORSE_UNROLL
                for (int j = 0; j < l; ++j) {
                    x[j][p] = mul_sub(x[l][p], splat(coefficients[j * Count + l]), x[j][p]);
                }
            }
        }
    }

    MORSE_INLINE void subtract_from_row(const T* v, Index stride, Real<T>* row) const
    {
        Pack<T> z[Packs];
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            z[p] = load_split<T>(row + p * lanes<T>, Packs * lanes<T>);
        }
        MORSE_UNROLL
        for (int j = 0; j < Count; ++j) {
            const Pack<T> element = splat(v[j * stride]);
            MORSE_UNROLL
            for (int p = 0; p < Packs; ++p) {
                z[p] = mul_sub(x[j][p], element, z[p]);
            }
        }
        MORSE_UNROLL
        for (int p = 0; p < Packs; ++p) {
            store_split(z[p], row + p * lanes<T>, Packs * lanes<T>);
        }
    }

    Pack<T> x[Count][Packs];
};

template <class T, int Count, int Packs>
void apply_to_strip(const ReflectionGroup<T>& group, Real<T>* rows, const T* ahead)
{
    const T* const v = group.vector(0);
    const Index length = group.length;
    const Index stride = group.stride;
    Multiples<T, Count, Packs> multiples;
    MORSE_UNROLL
    for (int j = 0; j < Count * Packs; ++j) {
        multiples.x[j / Packs][j % Packs] = zero<T>();
    }
    for (Index i = 0; i < length; ++i) {
        multiples.add_row(v + i, stride, rows + i * multiples.row_size);
    }
    multiples.substitute(group.data);
    __builtin_prefetch(ahead, 0, 2);
    const T* const next = ahead + Count * Count;
    for (Index i = 0; i < length; ++i) {
        __builtin_prefetch(next + i * Count, 0, 2);
        multiples.subtract_from_row(v + i, stride, rows + i * multiples.row_size);
    }
}

template <class T, int Packs = most_packs<T>>
void apply(const ReflectionGroup<T>& group, Real<T>* rows, Index packs, const T* ahead)
{
    if constexpr (Packs > 1) {
        if (packs < Packs) {
            apply<T, Packs - 1>(group, rows, packs, ahead);
            return;
        }
    }
    constexpr int short_count = ReflectionKernels<T>::short_count;
    (group.count == short_count ? apply_to_strip<T, short_count, Packs>
                                : apply_to_strip<T, long_count<T>, Packs>)(group, rows, ahead);
}

template <class T>
void find_products(const ReflectionGroup<T>& group)
{
    const Index whole = group.length / lanes<T> * lanes<T>;
    const Part<T> rest(group.length - whole);
    for (Index j = 0; j < group.count; ++j) {
        const T* const v = group.vector(j);
        for (Index l = j + 1; l < group.count; ++l) {
            const T* const u = group.vector(l);
            Pack<T> sum = mul_add<true>(load(u + whole, rest), load(v + whole, rest), zero<T>());
            for (Index i = 0; i < whole; i += lanes<T>) {
                sum = mul_add<true>(load(u + i), load(v + i), sum);
            }
            group.coefficient(j, l) = sum_of_lanes(sum);
        }
    }
}

template <class T>
constexpr ReflectionKernels<T> reflection_kernels{long_count<T>, lanes<T>, most_packs<T>, find_products<T>,
                                                  apply<T>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const ReflectionKernels<float>& family()
{
    return reflection_kernels<float>;
}

template <>
const ReflectionKernels<double>& family()
{
    return reflection_kernels<double>;
}

template <>
const ReflectionKernels<ComplexFloat>& family()
{
    return reflection_kernels<ComplexFloat>;
}

template <>
const ReflectionKernels<ComplexDouble>& family()
{
    return reflection_kernels<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
