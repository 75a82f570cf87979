// The product of a column of register tiles, compiled for every tile shape.
#pragma once

#include <array>
#include <utility>

#include "kernels/product_prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// What beta does to C, decided outside the unrolled code.
enum class Beta : unsigned char { Zero, One, Other };

template <class T>
MORSE_INLINE Beta classify(T beta)
{
    return beta == T(0) ? Beta::Zero : (beta == T(1) ? Beta::One : Beta::Other);
}

template <class T, class Lanes>
MORSE_INLINE Pack<T> combine(Pack<T> sum, Pack<T> alpha, Beta kind, T beta, const T* c, const Lanes& which)
{
    if (kind == Beta::Zero) {
        return mul_add(sum, alpha, zero<T>());
    }
    const Pack<T> old = load(c, which);
    return mul_add(sum, alpha, kind == Beta::One ? old : mul(old, splat(beta)));
}

template <Beta Kind, class T, int Packs, int Cols>
MORSE_INLINE void combine_tile(RegisterTile<T, Packs, Cols>& tile, const BlockProduct<T>& product, const T* c,
                               const Part<T>& last)
{
    const Pack<T> alpha = splat(product.alpha);
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + product.ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            Pack<T>& sum = tile.at[j][v];
            sum = v + 1 < Packs ? combine(sum, alpha, Kind, product.beta, c + v * lanes<T>, Whole{})
                                : combine(sum, alpha, Kind, product.beta, c + v * lanes<T>, last);
        }
    }
}

/// All loads come first: in a small C each would wait for the masked store that spans its address.
template <class T, int Packs, int Cols>
MORSE_INLINE void write_tile(RegisterTile<T, Packs, Cols>& tile, const BlockProduct<T>& product, Beta beta,
                             T* c, const Part<T>& last)
{
    switch (beta) {
    case Beta::Zero:
        combine_tile<Beta::Zero>(tile, product, c, last);
        break;
    case Beta::One:
        combine_tile<Beta::One>(tile, product, c, last);
        break;
    case Beta::Other:
        combine_tile<Beta::Other>(tile, product, c, last);
    }
    const Index ldc = product.ldc;
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs - 1; ++v) {
            store(tile.at[j][v], c + v * lanes<T>);
        }
        store(tile.at[j][Packs - 1], c + (Packs - 1) * lanes<T>, last);
    }
}

template <class T, int Packs, int Cols>
MORSE_INLINE void load_tile(RegisterTile<T, Packs, Cols>& tile, T factor, const T* c, Index ldc,
                            const Part<T>& last)
{
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            tile.at[j][v] =
                mul(v + 1 < Packs ? load(c + v * lanes<T>) : load(c + v * lanes<T>, last), splat(factor));
        }
    }
}

template <class T, int Packs>
MORSE_INLINE void load_column(const T* a, const Part<T>& last, Pack<T> (&column)[Packs])
{
    MORSE_UNROLL
    for (int v = 0; v < Packs - 1; ++v) {
        column[v] = load(a + v * lanes<T>);
    }
    column[Packs - 1] = load(a + (Packs - 1) * lanes<T>, last);
}

/// Takes steps four at a time, until fewer are `left`, and fetches the next tile one column at a time between
/// them: all at once would crowd out the loads of A.
template <class T, int Packs, int Cols, class Step>
MORSE_INLINE void run_prefetching(const Step& step, Index& left, const T* next_tile, Index ldc,
                                  const Prefetch<T>& upcoming, Index tile, const char*& packed)
{
    const Index pace = upcoming.pace;
    const Index quads_per_column = left / (4 * Cols);
    for (int j = Cols - 1; j >= 0; --j, next_tile += ldc) {
        prefetch_column<T, Packs>(next_tile);
        if (upcoming.source != nullptr) {
            prefetch_column<T, Packs>(upcoming.source + tile * tile_rows<T> + j * upcoming.source_stride);
        }
        for (Index quads = j > 0 ? quads_per_column : left / 4; quads > 0;
             --quads, left -= 4, packed += pace) {
            __builtin_prefetch(packed, 0, 2);
            MORSE_UNROLL
            for (int repeat = 0; repeat < 4; ++repeat) {
                step();
            }
        }
    }
}

/// `count` tiles, one below another, of `rows` rows each.
template <class T>
struct TileColumn {
    const Real<T>* A;
    const Real<T>* B;
    T* C;
    Index rows;
    Index count;
    const Prefetch<T>& upcoming;
};

template <class T, int Packs, int Cols, bool IsPacked, bool ConjugateB>
void multiply_tiles(const BlockProduct<T>& product, const TileColumn<T>& tiles)
{
    constexpr bool is_main_kernel = IsPacked && 2 * Packs > tile_packs<T> && Cols == tile_cols<T>;
    const Part<T> last(tiles.rows - (Packs - 1) * lanes<T>);
    const Index a_step = IsPacked ? tile_rows<T> * parts<T> : product.A.depth_stride;
    const Index b_step = product.B.depth_stride;
    const Index b_stride = product.B.row_stride;
    const Index b_imag = product.B.imag_offset;
    const Beta beta = classify(product.beta);
    // A short update subtracts term by term, as a triangular solve does. A solve that is split in two around
    // it then gives the same bits as a whole one, which netlib's test of the RFP solver relies on.
    // Fused complex products agree only in their real parts, if the solve has the factors the other way
    // round.
    const bool starts_from_C = product.depth <= 32 && product.alpha == T(-1) && beta != Beta::Zero;
    const char* upcoming = tiles.upcoming.packed;
    for (Index i = 0; i < tiles.count; ++i) {
        T* C = tiles.C + i * tile_rows<T>;
        RegisterTile<T, Packs, Cols> tile;
        if (starts_from_C) {
            load_tile(tile, -product.beta, C, product.ldc, last);
        } else {
            tile.clear();
        }
        const Real<T>* a = tiles.A + i * product.A.sliver_stride;
        const Real<T>* b = tiles.B;
        const auto step = [&]() HWY_ATTR __attribute__((always_inline))
        {
            if constexpr (IsPacked) {
                tile.template add_packed_product<ConjugateB, false>(a, b, b_stride, b_imag);
            } else {
                Pack<T> column[Packs];
                load_column(reinterpret_cast<const T*>(a), last, column);
                tile.template add_outer_product<ConjugateB, false>(column, b, b_stride, b_imag);
            }
            a += a_step;
            b = opaque(b + b_step);
        };
        Index left = product.depth;
        if constexpr (is_main_kernel) {
            const T* next_tile = i + 1 < tiles.count ? C + tile_rows<T> : tiles.C + Cols * product.ldc;
            run_prefetching<T, Packs, Cols>(step, left, next_tile, product.ldc, tiles.upcoming, i, upcoming);
        }
        for (; left > 0; --left) {
            step();
        }
        write_tile(tile, product, starts_from_C ? Beta::Zero : beta, C, last);
    }
}

template <class T>
using TileKernel = void (*)(const BlockProduct<T>&, const TileColumn<T>&);

template <class T>
constexpr int tile_shapes = tile_packs<T>* tile_cols<T>;

/// Indexed by conjugation, packing, packs and columns, from the slowest to the fastest.
template <class T, int... I>
constexpr std::array<TileKernel<T>, sizeof...(I)> list_kernels(std::integer_sequence<int, I...> /*indices*/)
{
    return {multiply_tiles<T, I / tile_cols<T> % tile_packs<T> + 1, I % tile_cols<T> + 1,
                           I / tile_shapes<T> % 2 == 1, I / tile_shapes<T> / 2 == 1>...};
}

template <class T>
constexpr auto
    tile_kernels = list_kernels<T>(std::make_integer_sequence<int, tile_shapes<T> * 2 * parts<T>>());

template <class T>
MORSE_INLINE TileKernel<T> kernel_for(const BlockProduct<T>& product, Index rows, Index cols)
{
    const std::size_t variant = (is_complex<T> && product.B.conj ? 2 : 0) + (product.A.is_packed ? 1 : 0);
    const std::size_t packs_less_one = rows > 2 * lanes<T> ? 2 : (rows > lanes<T> ? 1 : 0);
    return tile_kernels<T>[variant * tile_shapes<T> + packs_less_one * tile_cols<T> +
                           static_cast<std::size_t>(cols - 1)];
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
