// The block of a result that stays in registers, and the inner loop that all of level 3 shares.
#pragma once

#include "kernels/level3.hpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Three quarters of the registers hold sums.
template <class T>
inline constexpr int tile_packs = 3;

template <class T>
inline constexpr int tile_rows = tile_packs<T>* lanes<T>;

/// It divides the rows.
template <class T>
inline constexpr int tile_cols = std::min<int>(lanes<T>, vector_registers / 4 / parts<T>);

/// Stops the compiler from precomputing one address per column, and then spilling them all.
template <class T>
MORSE_INLINE T* opaque(T* pointer)
{
    asm("" : "+r"(pointer));
    return pointer;
}

/// accumulate(), in the sum's own register. With none to spare, GCC would otherwise pick the forms that
/// overwrite a factor, and then shuffle and spill the sums.
template <bool Subtract, class V>
MORSE_INLINE void accumulate_in_place(V a, V b, V& sum)
{
#if HWY_TARGET == HWY_AVX2
    if constexpr (sizeof(hn::TFromV<V>) == 8 && Subtract) {
        asm("vfnmadd231pd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    } else if constexpr (sizeof(hn::TFromV<V>) == 8) {
        asm("vfmadd231pd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    } else if constexpr (Subtract) {
        asm("vfnmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    } else {
        asm("vfmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    }
#else
    sum = accumulate<Subtract>(a, b, sum);
#endif
}

template <class T>
MORSE_INLINE Vec<T>& part_of(Pack<T>& x, [[maybe_unused]] int part)
{
    if constexpr (is_complex<T>) {
        return part == 0 ? x.re : x.im;
    } else {
        return x.re;
    }
}

template <class T>
MORSE_INLINE void transpose_packs(Pack<T> (&packs)[lanes<T>])
{
    Vec<T> square[lanes<T>];
    MORSE_UNROLL
    for (int part = 0; part < parts<T>; ++part) {
        MORSE_UNROLL
        for (int i = 0; i < lanes<T>; ++i) {
            square[i] = part_of(packs[i], part);
        }
        transpose<Real<T>>(square);
        MORSE_UNROLL
        for (int i = 0; i < lanes<T>; ++i) {
            part_of(packs[i], part) = square[i];
        }
    }
}

/// A pack from a sliver of `width`.
template <class T>
MORSE_INLINE Pack<T> load_split(const Real<T>* p, Index width = tile_rows<T>)
{
    if constexpr (is_complex<T>) {
        return {hn::LoadU(Tag<T>(), p), hn::LoadU(Tag<T>(), p + width)};
    } else {
        return {hn::LoadU(Tag<T>(), p)};
    }
}

template <class T>
MORSE_INLINE void store_split(Pack<T> x, Real<T>* p, Index width = tile_rows<T>)
{
    hn::StoreU(x.re, Tag<T>(), p);
    if constexpr (is_complex<T>) {
        hn::StoreU(x.im, Tag<T>(), p + width);
    }
}

template <class T>
MORSE_INLINE Pack<T> splat_split(const Real<T>* p, Index imag_offset)
{
    if constexpr (is_complex<T>) {
        return {hn::Set(Tag<T>(), *p), hn::Set(Tag<T>(), p[imag_offset])};
    } else {
        return {hn::Set(Tag<T>(), *p)};
    }
}

template <class T>
MORSE_INLINE T element_at(const Real<T>* at, [[maybe_unused]] Index imag_offset)
{
    if constexpr (is_complex<T>) {
        return {at[0], at[imag_offset]};
    } else {
        return *at;
    }
}

/// A bit for each lane.
template <class T>
MORSE_INLINE std::uint64_t bits_of(hn::Mask<Tag<T>> mask)
{
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(Tag<T>(), mask, bytes);
    return lanes<T> > 8 ? bytes[0] | bytes[1] << 8U : bytes[0];
}

template <class T, int Packs>
MORSE_INLINE void load_sliver_column(const Real<T>* p, Pack<T> (&column)[Packs])
{
    MORSE_UNROLL
    for (int v = 0; v < Packs; ++v) {
        column[v] = load_split<T>(p + v * lanes<T>);
    }
}

template <class T, int Packs, int Cols>
struct RegisterTile {
    Pack<T> at[Cols][Packs];

    MORSE_INLINE void clear()
    {
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j) {
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                at[j][v] = zero<T>();
            }
        }
    }

    /// Adds or subtracts the outer product of a column `a` and the row that starts at `b`.
    template <bool ConjugateB, bool Subtract>
    MORSE_INLINE void add_outer_product(const Pack<T> (&a)[Packs], const Real<T>* b, Index stride,
                                        Index imag_offset)
    {
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j) {
            const Pack<T> factor = splat_split<T>(b + j * stride, imag_offset);
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                if constexpr (is_complex<T>) {
                    at[j][v] = mul_add<ConjugateB, Subtract>(a[v], factor, at[j][v]);
                } else {
                    accumulate_in_place<Subtract>(a[v].re, factor.re, at[j][v].re);
                }
            }
        }
    }

    /// The same, for a column of a packed sliver.
    template <bool ConjugateB, bool Subtract>
    MORSE_INLINE void add_packed_product(const Real<T>* a, const Real<T>* b, Index stride, Index imag_offset)
    {
        if constexpr (is_complex<T> && has_fma && 2 * Packs * (Cols + 1) + 2 > vector_registers) {
            add_part<false, Subtract, Subtract>(a, b, stride);
            add_part<true, Subtract != ConjugateB, Subtract == ConjugateB>(opaque(a), b + imag_offset,
                                                                           stride);
        } else {
            Pack<T> column[Packs];
            load_sliver_column<T>(a, column);
            add_outer_product<ConjugateB, Subtract>(column, b, stride, imag_offset);
        }
    }

private:
    /// Half of mul_add(), with the real or the imaginary parts of the row. Reading the column twice leaves
    /// room in sixteen registers for twelve sums.
    template <bool Imaginary, bool SubtractRe, bool SubtractIm>
    MORSE_INLINE void add_part(const Real<T>* a, const Real<T>* b, Index stride)
    {
        Vec<T> row[Cols];
        MORSE_UNROLL
        for (int j = 0; j < Cols; ++j) {
            row[j] = hn::Set(Tag<T>(), b[j * stride]);
        }
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            const Vec<T> re = hn::LoadU(Tag<T>(), a + v * lanes<T>);
            MORSE_UNROLL
            for (int j = 0; j < Cols; ++j) {
                accumulate_in_place<SubtractRe>(re, row[j], Imaginary ? at[j][v].im : at[j][v].re);
            }
            const Vec<T> im = hn::LoadU(Tag<T>(), a + v * lanes<T> + tile_rows<T>);
            MORSE_UNROLL
            for (int j = 0; j < Cols; ++j) {
                accumulate_in_place<SubtractIm>(im, row[j], Imaginary ? at[j][v].re : at[j][v].im);
            }
        }
    }
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
