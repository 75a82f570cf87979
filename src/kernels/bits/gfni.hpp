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
/// Operands of more words are not in the level 2 cache.
inline constexpr Index far_words = Index{1} << 17;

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
    if (strip.is_whole_to(std::max(first_row, first_row + 7 * step))) [[likely]] {
        MORSE_UNROLL
        for (int r = 0; r < 8; ++r) {
            x[r] = riffle<false>(strip.load_whole(first_row + r * step));
        }
    } else {
        MORSE_UNROLL
        for (int r = 0; r < 8; ++r) {
            x[r] = riffle<false>(strip.load(first_row + r * step));
        }
    }
    shuffle_bytes<3>(x);
}

/// How many of the eight vectors of squares hold columns, in the strip from word w on.
inline int vectors_used(Index words, Index w)
{
    return words - w > half ? 8 : 4;
}

/// Up to `tile_rows` rows, strip after strip, and in each the squares of one group of rows after another.
inline void pack_a(const bits::In& A, Index words, Word* packed)
{
    for (Index w = A.first_word(0) / word_lanes * word_lanes; w < words; w += word_lanes) {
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

/// Strip after strip, each `words` deep and in slivers of `across` vectors, with each square turned as
/// `affine` wants it. Of B's `cols` columns, those past its own are zeros.
inline void pack_b(const bits::In& B, Index words, Index cols, Word* packed)
{
    const Index steps = 8 * words;
    const bool is_far = B.rows * B.stride > far_words;
    for (Index top = 0; top < steps; top += 8) {
        if (is_far) {
            prefetch(B.block(8 * top + word_bits, 0, word_bits, B.cols));
        }
        for (Index w = B.first_word(8 * top) / word_lanes * word_lanes; w < B.words(); w += word_lanes) {
            const Strip strip(B, w);
            const int vectors = vectors_used(bits::words_for(cols), w);
            Word* const slivers = packed + w * steps * 8;
            for (Index step = top; step < top + 8; ++step) {
                Squares x;
                load_squares(strip, 8 * step + 7, -1, x);
                MORSE_UNROLL
                for (int t = 0; t < 8; ++t) {
                    if (t == vectors) {
                        break;
                    }
                    hn::Store(affine(hn::Set(word_tag, 0x0102040810204080), x[t]), word_tag,
                              slivers + ((t / across * steps + step) * across + t % across) * word_lanes);
                }
            }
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
        if (strip.is_whole_to(top + 7)) [[likely]] {
            MORSE_UNROLL
            for (int r = 0; r < 8; ++r) {
                const Words row = riffle<true>(x[r]);
                strip.store_whole(top + r, adds ? hn::Xor(row, strip.load_whole(top + r)) : row);
            }
            continue;
        }
        MORSE_UNROLL
        for (int r = 0; r < 8; ++r) {
            if (top + r < C.rows) {
                const Words row = riffle<true>(x[r]);
                strip.store(top + r, adds ? hn::Xor(row, strip.load(top + r)) : row);
            }
        }
    }
}

/// Fetches the rows of large operands that follow the tiles in hand, a few at each of `steps` calls.
class Lookahead {
public:
    Lookahead(const bits::In& A, const bits::Out& C, Index rows, Index steps)
        : A_(A), C_(C), rows_(A.rows * (A.stride + C.stride) > far_words ? rows : 0),
          each_(ceil_div(rows, steps))
    {
    }

    MORSE_INLINE void fetch(Index top, Index step) const
    {
        if (const Index next = step * each_; next < rows_) {
            prefetch(A_.block(top + rows_ + next, 0, each_, A_.cols));
            prefetch(C_.block(top + rows_ + next, 0, each_, C_.cols));
        }
    }

private:
    const bits::In& A_;
    const bits::Out& C_;
    Index rows_;
    Index each_;
};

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
    const Lookahead ahead(A, C, tile_rows, ceil_div(C.words(), word_lanes) * 8 / across);
    pack_b(B, A.words(), B.cols, b);
    for (Index i = 0; i < (adds ? A.rows_reaching(A.cols) : C.rows); i += tile_rows) {
        pack_a(A.block(i, 0, tile_rows, A.cols), A.words(), a);
        for (Index w = 0; w < C.words(); w += word_lanes) {
            const Index end = bits::words_for(B.rows_reaching(w * word_bits + strip_cols));
            const int used = vectors_used(C.words(), w);
            Squares tile[down];
            for (int left = 0; left < 8; left += across) {
                ahead.fetch(i, (w / word_lanes * 8 + left) / across);
                multiply_tile(a, b + w * depth + left * depth / 8 * word_lanes,
                              left < used ? std::min(A.first_word(i), end) : end, end, left, tile);
            }
            store_tile(tile, C.block(i, 0, tile_rows, C.cols), w, adds);
        }
    }
}

template <auto MultiplyBlock>
void multiply(const bits::Product& product, Word* memory)
{
    const auto& [algebra, A, B, C, adds] = product;
    const Index depth = round_up(ceil_div(A.cols, ceil_div(A.cols, most_depth)), strip_cols);
    for (Index k = 0; k < A.cols; k += depth) {
        MultiplyBlock(A.block(0, k, A.rows, depth), B.block(k, 0, depth, B.cols), C, adds || k > 0, memory);
    }
}

inline constexpr DenseBitProduct method{.most_rows = 16384,
                                        .most_cols = most_cols,
                                        .strip_cols = strip_cols,
                                        .cycles = 4.5,
                                        .extra_rows = 64,
                                        .memory = memory,
                                        .multiply = multiply<multiply_block>};

} // namespace morse::kernels::MORSE_TARGET::gfni
HWY_AFTER_NAMESPACE();

#endif
