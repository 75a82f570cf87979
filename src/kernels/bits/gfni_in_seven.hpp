// The product by GFNI, with one level of Winograd's form of Strassen's method inside each packed block, where
// its sums cost no passes over memory. The factors have no triangle.
//
// The halves of the rows are two tiles, those of the columns are the halves of each strip, and the depth is
// cut in the middle. Over GF(2) a difference is a sum, and nothing is rounded.
#pragma once

#include "kernels/bits/gfni.hpp"

// With AVX-512 the products take half the time, and do not repay the sums.
#if HWY_TARGET == HWY_AVX2

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::gfni::in_seven {

inline constexpr int terms = 7;

MORSE_INLINE Words vector_at(const Word* words)
{
    return hn::Load(word_tag, words);
}

/// The packed factors of the seven terms, for a block whose halves are `words` deep.
class Factors {
public:
    Factors(Index words, Index cols, Word* memory)
        : words_(words), strips_(ceil_div(cols, strip_cols)),
          a_size_(round_up(words, word_lanes) * tile_rows), b_size_(words * strip_cols / 2), memory_(memory)
    {
    }

    Index size() const { return terms * (a_size_ + strips_ * b_size_); }

    /// A11, A12, S4, A22, S1, S2 and S3.
    Word* a(int term) const { return memory_ + term * a_size_; }

    /// B11, B21, B22, T4, T1, T2 and T3. Packing leaves B12 beside B11, in the place of T1.
    Word* b(int term, Index strip) const
    {
        constexpr int plane[terms] = {0, 2, 2, 4, 0, 4, 4};
        constexpr int place[terms] = {0, 0, 1, 0, 1, 1, 2};
        return a(terms) + (plane[term] * strips_ + strip * (plane[term] < 4 ? 2 : 3) + place[term]) * b_size_;
    }

    /// Two tiles of rows.
    void take_a(const bits::In& A) const
    {
        const Index depth = words_ * word_bits;
        pack_a(A.block(0, 0, tile_rows, depth), words_, a(0));
        pack_a(A.block(0, depth, tile_rows, depth), words_, a(1));
        pack_a(A.block(tile_rows, 0, tile_rows, depth), words_, a(6));
        pack_a(A.block(tile_rows, depth, tile_rows, depth), words_, a(3));
        const Index size = a_size_;
        for (Word *x = a(0), *end = x + size; x < end; x += word_lanes) {
            const Words a11 = vector_at(x);
            const Words a21 = vector_at(x + 6 * size);
            const Words s1 = a21 ^ vector_at(x + 3 * size);
            hn::Store(s1 ^ a11 ^ vector_at(x + size), word_tag, x + 2 * size);
            hn::Store(s1, word_tag, x + 4 * size);
            hn::Store(s1 ^ a11, word_tag, x + 5 * size);
            hn::Store(a11 ^ a21, word_tag, x + 6 * size);
        }
    }

    void take_b(const bits::In& B) const
    {
        const Index depth = words_ * word_bits;
        pack_b(B.block(0, 0, depth, B.cols), words_, strips_ * strip_cols, b(0, 0));
        pack_b(B.block(depth, 0, depth, B.cols), words_, strips_ * strip_cols, b(1, 0));
        const Index size = b_size_;
        for (Index strip = 0; strip < strips_; ++strip) {
            Word* const top = b(0, strip);
            const Word* const bottom = b(1, strip);
            Word* const sums = b(3, strip);
            for (Index w = 0; w < size; w += word_lanes) {
                const Words b12 = vector_at(top + size + w);
                const Words b22 = vector_at(bottom + size + w);
                const Words t1 = b12 ^ vector_at(top + w);
                hn::Store(t1, word_tag, top + size + w);
                hn::Store(t1 ^ b22 ^ vector_at(bottom + w), word_tag, sums + w);
                hn::Store(t1 ^ b22, word_tag, sums + size + w);
                hn::Store(b22 ^ b12, word_tag, sums + 2 * size + w);
            }
        }
    }

private:
    Index words_;
    Index strips_;
    Index a_size_;
    Index b_size_;
    Word* memory_;
};

/// Each tile holds two of the terms, side by side. The first two then hold the product.
inline void add_terms(Squares (&tiles)[4][down])
{
    for (int g = 0; g < down; ++g) {
        MORSE_UNROLL
        for (int v = 0; v < 4; ++v) {
            Words p[terms];
            MORSE_UNROLL
            for (int term = 0; term < terms; ++term) {
                p[term] = tiles[term / 2][g][term % 2 * 4 + v];
            }
            const Words u2 = p[0] ^ p[5];
            const Words u3 = u2 ^ p[6];
            tiles[0][g][v] = p[0] ^ p[1];
            tiles[0][g][4 + v] = u2 ^ p[4] ^ p[2];
            tiles[1][g][v] = u3 ^ p[3];
            tiles[1][g][4 + v] = u3 ^ p[4];
        }
    }
}

inline void multiply_block(const bits::In& A, const bits::In& B, const bits::Out& C, bool adds, Word* memory)
{
    const Index words = ceil_div(A.words(), 2);
    const Index strips = ceil_div(C.cols, strip_cols);
    const Factors factors(words, C.cols, memory);
    const Lookahead ahead(A, C, 2 * tile_rows, strips * terms);
    factors.take_b(B);
    for (Index i = 0; i < C.rows; i += 2 * tile_rows) {
        factors.take_a(A.block(i, 0, 2 * tile_rows, A.cols));
        for (Index strip = 0; strip < strips; ++strip) {
            Squares tiles[4][down];
            for (int term = 0; term < terms; ++term) {
                ahead.fetch(i, strip * terms + term);
                for (int left = 0; left < 4; left += across) {
                    multiply_tile(factors.a(term), factors.b(term, strip) + left * 8 * words * word_lanes, 0,
                                  words, term % 2 * 4 + left, tiles[term / 2]);
                }
            }
            add_terms(tiles);
            store_tile(tiles[0], C.block(i, 0, tile_rows, C.cols), strip * word_lanes, adds);
            store_tile(tiles[1], C.block(i + tile_rows, 0, tile_rows, C.cols), strip * word_lanes, adds);
        }
    }
}

inline Index memory(Index /*rows*/, Index cols, Index depth)
{
    return Factors(ceil_div(bits::words_for(std::min(depth, most_depth)), 2), cols, nullptr).size();
}

inline constexpr DenseBitProduct method{.most_rows = 16384,
                                        .most_cols = 1024,
                                        .strip_cols = strip_cols,
                                        .cycles = 4.1,
                                        .extra_rows = 128,
                                        .memory = memory,
                                        .multiply = multiply<multiply_block>};

} // namespace morse::kernels::MORSE_TARGET::gfni::in_seven
HWY_AFTER_NAMESPACE();

#endif
