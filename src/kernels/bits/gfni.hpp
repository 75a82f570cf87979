// Products over GF(2) by gf2p8affineqb, which multiplies squares of 8 x 8 bits, one in each word of a vector.
//
// Eight rows of a strip become eight vectors of such squares, with a row in each byte. Vector t has bytes 2t
// and 2t + 1 of each word in the strip's first half, and vector 4 + t has those of the second half.
#pragma once

#include "kernels/bits/strip.hpp"

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
#define MORSE_HAS_GFNI_KERNEL

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::gfni {

// A register tile is 4 squares down and `across` vectors wide. So many rows of A are in the level 1 cache,
// and a block of B in the level 2 cache.
inline constexpr int down = 4;
inline constexpr int across = vector_registers / 8;
inline constexpr Index tile_rows = 8 * down;
inline constexpr Index most_depth = 2048;
inline constexpr Index most_cols = 1536;
inline constexpr Index strip_cols = word_lanes * word_bits;
inline constexpr int half = word_lanes / 2;

using Squares = Words[8];

/// Bit i of each byte of the result is the parity of that byte of x and byte 7 - i of the word of `matrix`.
/// The intrinsic would need the whole kernel to be compiled for GFNI.
MORSE_INLINE Words affine(Words x, Words matrix)
{
    Words result;
    asm("vgf2p8affineqb $0, %2, %1, %0" : "=v"(result.raw) : "v"(x.raw), "v"(matrix.raw));
    return result;
}

/// Seven rounds bring each byte back to its place, and the first three turn rows into squares.
template <int Rounds>
MORSE_INLINE void shuffle_bytes(Squares& x)
{
    const hn::ScalableTag<std::uint8_t> bytes;
    MORSE_UNROLL
    for (int round = 0; round < Rounds; ++round) {
        Squares zipped;
        MORSE_UNROLL
        for (int i = 0; i < 4; ++i) {
            const auto a = hn::BitCast(bytes, x[i]);
            const auto b = hn::BitCast(bytes, x[i + 4]);
            zipped[2 * i] = hn::BitCast(word_tag, hn::InterleaveLower(bytes, a, b));
            zipped[2 * i + 1] = hn::BitCast(word_tag, hn::InterleaveUpper(bytes, a, b));
        }
        MORSE_UNROLL
        for (int i = 0; i < 8; ++i) {
            x[i] = zipped[i];
        }
    }
}

/// Interleaves the words of a vector's two halves, or undoes that.
template <bool Undoes>
MORSE_INLINE Words riffle(Words x)
{
#if HWY_TARGET == HWY_AVX3
    const __m512i order =
        Undoes ? _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7) : _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
    return {_mm512_permutex2var_epi64(x.raw, order, x.raw)};
#else
    return {_mm256_permute4x64_epi64(x.raw, _MM_SHUFFLE(3, 1, 2, 0))};
#endif
}

MORSE_INLINE void load_squares(const Strip<const Word>& strip, Index first_row, Index step, Squares& x)
{
    MORSE_UNROLL
    for (int r = 0; r < 8; ++r) {
        x[r] = riffle<false>(strip.load(first_row + r * step));
    }
    shuffle_bytes<3>(x);
}

/// How many of the eight vectors of squares hold columns, in the strip from word w on.
inline int vectors_used(Index words, Index w)
{
    return words - w > half ? 8 : 4;
}

/// Up to `tile_rows` rows, strip after strip, and in each the squares of one group of rows after another.
inline void pack_a(const bits::In& A, Word* packed)
{
    for (Index w = A.first_word(0) / word_lanes * word_lanes; w < A.words(); w += word_lanes) {
        const Strip strip(A, w);
        for (int g = 0; g < down; ++g) {
            Squares x;
            load_squares(strip, 8 * g, 1, x);
            MORSE_UNROLL
            for (int t = 0; t < 8; ++t) {
                hn::Store(x[t], word_tag, packed + w * tile_rows + (8 * g + t) * word_lanes);
            }
        }
    }
}

/// One strip, in slivers of `across` vectors, with each square turned as `affine` wants it.
inline void pack_b(const bits::In& B, Index w, Word* packed)
{
    const Strip strip(B, w);
    const Index steps = 8 * bits::words_for(B.rows);
    const Index used = 8 * bits::words_for(B.rows_reaching(w * word_bits + strip_cols));
    const int vectors = vectors_used(B.words(), w);
    for (Index step = 0; step < used; ++step) {
        Squares x;
        load_squares(strip, 8 * step + 7, -1, x);
        MORSE_UNROLL
        for (int t = 0; t < 8; ++t) {
            if (t == vectors) {
                break;
            }
            hn::Store(affine(hn::Set(word_tag, 0x0102040810204080), x[t]), word_tag,
                      packed + ((t / across * steps + step) * across + t % across) * word_lanes);
        }
    }
}

/// Multiplies the words [first, end) of packed rows by a sliver, into the vectors of C from `left` on.
inline void multiply_tile(const Word* a, const Word* b, Index first, Index end, int left, Squares (&C)[down])
{
    Words sums[down][across];
    MORSE_UNROLL
    for (int i = 0; i < down * across; ++i) {
        sums[i / across][i % across] = hn::Zero(word_tag);
    }
    b += first * 8 * across * word_lanes;
    for (auto w = static_cast<std::size_t>(first); w < static_cast<std::size_t>(end); ++w) {
        const Word* pair = a + w / word_lanes * word_lanes * tile_rows +
                           w % word_lanes / half * 4 * word_lanes + w % half * 2;
        for (int t = 0; t < 4; ++t, pair += word_lanes, b += 2 * across * word_lanes) {
            MORSE_UNROLL
            for (int g = 0; g < down; ++g) {
                const Words even = hn::Set(word_tag, pair[8 * g * word_lanes]);
                const Words odd = hn::Set(word_tag, pair[8 * g * word_lanes + 1]);
                MORSE_UNROLL
                for (int v = 0; v < across; ++v) {
                    sums[g][v] = hn::Xor3(sums[g][v], affine(even, hn::Load(word_tag, b + v * word_lanes)),
                                          affine(odd, hn::Load(word_tag, b + (across + v) * word_lanes)));
                }
            }
        }
    }
    MORSE_UNROLL
    for (int i = 0; i < down * across; ++i) {
        C[i / across][left + i % across] = sums[i / across][i % across];
    }
}

inline void store_tile(const Squares (&tile)[down], const bits::Out& C, Index w, bool adds)
{
    const Strip strip(C, w);
    for (Index top = 0; top < C.rows; top += 8) {
        Squares x;
        MORSE_UNROLL
        for (int t = 0; t < 8; ++t) {
            x[t] = tile[top / 8][t];
        }
        shuffle_bytes<4>(x);
        MORSE_UNROLL
        for (int r = 0; r < 8; ++r) {
            if (top + r < C.rows) {
                const Words row = riffle<true>(x[r]);
                strip.store(top + r, adds ? hn::Xor(row, strip.load(top + r)) : row);
            }
        }
    }
}

inline Index memory(Index /*rows*/, Index cols, Index depth)
{
    const Index words = bits::words_for(std::min(depth, most_depth));
    return round_up(words, word_lanes) * tile_rows + words * round_up(cols, strip_cols / 2);
}

/// For a depth of at most `most_depth`.
inline void multiply_block(const bits::In& A, const bits::In& B, const bits::Out& C, bool adds, Word* memory)
{
    Word* const a = memory;
    Word* const b = a + round_up(A.words(), word_lanes) * tile_rows;
    const Index depth = A.words() * word_bits;
    // The next rows of large operands are fetched a few at a time, between the slivers.
    const bool is_far = A.rows * (A.stride + C.stride) > Index{1} << 17;
    const Index rows_per_sliver = ceil_div(tile_rows, ceil_div(C.words(), word_lanes) * 8 / across);
    for (Index w = 0; w < C.words(); w += word_lanes) {
        pack_b(B, w, b + w * depth);
    }
    for (Index i = 0; i < (adds ? A.rows_reaching(A.cols) : C.rows); i += tile_rows) {
        pack_a(A.block(i, 0, tile_rows, A.cols), a);
        for (Index w = 0; w < C.words(); w += word_lanes) {
            const Index end = bits::words_for(B.rows_reaching(w * word_bits + strip_cols));
            const int used = vectors_used(C.words(), w);
            Squares tile[down];
            for (int left = 0; left < 8; left += across) {
                const Index next = (w / word_lanes * 8 + left) / across * rows_per_sliver;
                if (is_far && next < tile_rows) {
                    prefetch(A.block(i + tile_rows + next, 0, rows_per_sliver, A.cols));
                    prefetch(C.block(i + tile_rows + next, 0, rows_per_sliver, C.cols));
                }
                multiply_tile(a, b + w * depth + left * depth / 8 * word_lanes,
                              left < used ? std::min(A.first_word(i), end) : end, end, left, tile);
            }
            store_tile(tile, C.block(i, 0, tile_rows, C.cols), w, adds);
        }
    }
}

inline void multiply(const bits::Product& product, Word* memory)
{
    const auto& [algebra, A, B, C, adds] = product;
    const Index depth = round_up(ceil_div(A.cols, ceil_div(A.cols, most_depth)), strip_cols);
    for (Index k = 0; k < A.cols; k += depth) {
        multiply_block(A.block(0, k, A.rows, depth), B.block(k, 0, depth, B.cols), C, adds || k > 0, memory);
    }
}

inline constexpr DenseBitProduct method{.most_rows = 16384,
                                        .most_cols = most_cols,
                                        .strip_cols = strip_cols,
                                        .cycles = 4.5,
                                        .extra_rows = 64,
                                        .memory = memory,
                                        .multiply = multiply};

} // namespace morse::kernels::MORSE_TARGET::gfni
HWY_AFTER_NAMESPACE();

#endif
