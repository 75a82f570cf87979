// A view of a matrix of bits: rows of 64-bit words, lowest bit first. The GPU's kernels use it too.
#pragma once

#include <cstdint>

#include "core/anywhere.hpp"
#include "core/scalar.hpp"

namespace morse::bits {

using Word = std::uint64_t;
inline constexpr Index word_bits = 64;

/// What adds the terms of a product: OR, or XOR.
enum class Algebra : unsigned char { Boolean, Gf2 };

/// What makes an element from those of A and B. Copy takes A's.
enum class Logic : unsigned char { And, Or, Xor, Copy, Zero };

constexpr Logic sum_of(Algebra algebra)
{
    return algebra == Algebra::Boolean ? Logic::Or : Logic::Xor;
}

MORSE_ANYWHERE constexpr Word combined(Logic logic, Word a, Word b)
{
    switch (logic) {
    case Logic::And:
        return a & b;
    case Logic::Or:
        return a | b;
    case Logic::Xor:
        return a ^ b;
    default:
        return logic == Logic::Copy ? a : 0;
    }
}

MORSE_ANYWHERE constexpr Index words_for(Index bits)
{
    return (bits + word_bits - 1) / word_bits;
}

/// Bit number `first` and those above it. It may lie outside the word.
MORSE_ANYWHERE constexpr Word bits_from(Index first)
{
    if (first >= word_bits) {
        return 0;
    }
    return ~Word{0} << (first > 0 ? first : 0);
}

template <class W>
struct BitView {
    static constexpr Index no_diagonal = -(Index{1} << 61);

    W* data;
    Index rows;
    Index cols;
    Index stride;
    /// In row i, the bits before column i + diagonal count as zeros. An output has none.
    Index diagonal = no_diagonal;

    MORSE_ANYWHERE Index words() const { return words_for(cols); }
    MORSE_ANYWHERE W* row(Index i) const { return data + i * stride; }
    MORSE_ANYWHERE bool is_set(Index i, Index j) const
    {
        return (row(i)[j / word_bits] >> j % word_bits & 1) != 0;
    }

    /// Word w of row i, less the bits that do not count.
    MORSE_ANYWHERE Word word(Index i, Index w) const
    {
        return row(i)[w] & bits_from(i + diagonal - w * word_bits) & ~bits_from(cols - w * word_bits);
    }

    /// Leaves the bits past the last column alone.
    void set_word(Index i, Index w, Word value) const
    {
        const Word kept = bits_from(cols - w * word_bits);
        row(i)[w] = kept == 0 ? value : (row(i)[w] & kept) | (value & ~kept);
    }

    /// No bit counts in the words of row i before this one.
    MORSE_ANYWHERE Index first_word(Index i) const
    {
        return i + diagonal > 0 ? (i + diagonal) / word_bits : 0;
    }

    /// How many rows, from the top, have bits that count before column `end`.
    MORSE_ANYWHERE Index rows_reaching(Index end) const
    {
        const Index count = (end < cols ? end : cols) - diagonal;
        if (count < 0) {
            return 0;
        }
        return count < rows ? count : rows;
    }

    bool is_triangular() const { return rows + diagonal > 1; }

    /// j is a multiple of 64. The block ends with the matrix, if not sooner.
    BitView block(Index i, Index j, Index height, Index width) const
    {
        return {row(i) + j / word_bits, std::min(height, rows - i), std::min(width, cols - j), stride,
                diagonal + i - j};
    }

    BitView<const W> in() const { return {data, rows, cols, stride, diagonal}; }
    BitView<const W> upper() const { return {data, rows, cols, stride, 0}; }
};

using In = BitView<const Word>;
using Out = BitView<Word>;

/// C = A B, or C + A B if it `adds`.
struct Product {
    Algebra algebra;
    In A;
    In B;
    Out C;
    bool adds = false;
};

} // namespace morse::bits
