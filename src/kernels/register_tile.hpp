// The block of a result that stays in registers, and the inner loop that all of level 3 shares.
#pragma once

#include "kernels/level3.hpp"
#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Three quarters of the registers hold sums, except for complex numbers in sixteen: 4 x 6 would fit, but
/// the columns must divide the rows.
template <class T>
inline constexpr int tile_packs = lanes<T> == 1 ? 2 : (is_complex<T>&& vector_registers == 16 ? 1 : 3);

template <class T>
inline constexpr int tile_rows = tile_packs<T>* lanes<T>;

template <class T>
inline constexpr int
    tile_cols = lanes<T> < 4 ? 2
                             : (!is_complex<T> && tile_rows<T> % 8 == 0 && vector_registers == 32 ? 8 : 4);

/// Stops the compiler from precomputing one address per column, and then spilling them all.
template <class T>
MORSE_INLINE T* opaque(T* pointer)
{
    asm("" : "+r"(pointer));
    return pointer;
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
                at[j][v] = mul_add<ConjugateB, Subtract>(a[v], factor, at[j][v]);
            }
        }
    }
};

template <class T, int Packs>
MORSE_INLINE void load_sliver_column(const Real<T>* p, Pack<T> (&column)[Packs])
{
    MORSE_UNROLL
    for (int v = 0; v < Packs; ++v) {
        column[v] = load_split<T>(p + v * lanes<T>);
    }
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
