// The method of the Four Russians: a few bits of A choose from a table of all sums of as many rows of B.
#pragma once

#include <bit>

#include "kernels/bits/strip.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::four_russians {

// The tables for one word of A take 22 to 26 kB of the level 1 cache. An entry has `width` words.
inline constexpr int bits_per_table = word_lanes == 8 ? 5 : 6;
inline constexpr int width = std::max(word_lanes, 4);
inline constexpr int vectors = width / word_lanes;
inline constexpr int tables = ceil_div(word_bits, bits_per_table);
inline constexpr Index table_size = Index{width} << bits_per_table;

// C stays in the level 2 cache, in strips with no gaps, beside a copy of so many words of each row of A.
inline constexpr Index most_rows = 1024;
inline constexpr Index most_strips = 32 / width;

/// A line of the cache, unless A is so small that the copy would count beside it.
constexpr Index panel_words(Index depth)
{
    return depth > 1024 ? 8 : 2;
}

inline Index memory(Index rows, Index cols, Index depth)
{
    return tables * table_size + rows * (round_up(bits::words_for(cols), width) + panel_words(depth));
}

/// For the 64 rows of B from `top` on, and its words from `left` on.
template <Logic Sum>
void build_tables(const bits::In& B, Index top, Index left, Word* table)
{
    for (int v = 0; v < vectors; ++v) {
        const Strip strip(B, left + v * word_lanes);
        for (int t = 0; t < tables; ++t) {
            Word* entries = table + t * table_size + v * word_lanes;
            hn::Store(hn::Zero(word_tag), word_tag, entries);
            MORSE_UNROLL
            for (int bit = 0; bit < bits_per_table; ++bit) {
                const Words row = strip.load(top + t * bits_per_table + bit);
                MORSE_UNROLL
                for (int e = 0; e < 1 << bit; ++e) {
                    hn::Store(combined<Sum>(hn::Load(word_tag, entries + e * width), row), word_tag,
                              entries + ((1 << bit) + e) * width);
                }
            }
        }
    }
}

/// The entry that a word chooses from table t, in two instructions.
MORSE_INLINE const Word* entry(const Word* table, int t, Word a)
{
    constexpr int shift = std::countr_zero(width * sizeof(Word));
    const Word choices = (Word{1} << std::min<Index>(bits_per_table, word_bits - t * bits_per_table)) - 1;
    const Word offset = std::rotr(a, t * bits_per_table - shift) & (choices << shift);
    return reinterpret_cast<const Word*>(reinterpret_cast<const char*>(table + t * table_size) + offset);
}

template <Logic Sum>
void look_up(const Word* table, const Word* a, Index first_row, Index end_row, Word* strip)
{
    for (Index i = first_row; i < end_row; ++i) {
        const Word word = a[i];
        Words sums[vectors];
        MORSE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            sums[v] = hn::Load(word_tag, strip + i * width + v * word_lanes);
        }
        MORSE_UNROLL
        for (int t = 0; t < tables; t += 2) {
            MORSE_UNROLL
            for (int v = 0; v < vectors; ++v) {
                const Words x = hn::Load(word_tag, entry(table, t, word) + v * word_lanes);
                sums[v] =
                    t + 1 == tables
                        ? combined<Sum>(sums[v], x)
                        : sum_of_three<Sum>(sums[v], x,
                                            hn::Load(word_tag, entry(table, t + 1, word) + v * word_lanes));
            }
        }
        MORSE_UNROLL
        for (int v = 0; v < vectors; ++v) {
            hn::Store(sums[v], word_tag, strip + i * width + v * word_lanes);
        }
    }
}

inline bool is_all_ones(const Word* row)
{
    return std::all_of(row, row + width, [](Word word) { return word == ~Word{0}; });
}

/// C in strips, with ones past its last column.
class Strips {
public:
    Strips(const bits::Out& C, Word* memory) : C_(C), words_(memory) {}

    Index count() const { return ceil_div(C_.words(), width); }
    Word* operator[](Index s) const { return words_ + s * C_.rows * width; }

    void start(bool adds) const
    {
        for (Index w = 0; w < count() * width; w += word_lanes) {
            const Strip strip(C_, w);
            for (Index i = 0; i < C_.rows; ++i) {
                const Words old = adds ? strip.load(i) : hn::Zero(word_tag);
                hn::Store(hn::Or(old, hn::Not(strip.mask())), word_tag, at(i, w));
            }
        }
    }

    void finish() const
    {
        // A few rows at a time, so that whole rows go to memory together.
        constexpr Index rows = 16;
        for (Index top = 0; top < C_.rows; top += rows) {
            for (Index w = 0; w < C_.words(); w += word_lanes) {
                const Strip strip(C_, w);
                for (Index i = top; i < std::min(top + rows, C_.rows); ++i) {
                    strip.store(i, hn::Load(word_tag, at(i, w)));
                }
            }
        }
    }

private:
    Word* at(Index i, Index w) const { return (*this)[w / width] + i * width + w % width; }

    bits::Out C_;
    Word* words_;
};

/// Copies each column of words to a run of its own.
inline void pack(const bits::In& A, Word* columns)
{
    const Index rows = A.rows;
    const Index words = A.words();
    const bool is_plain = !A.is_triangular() && A.cols % word_bits == 0;
    for (Index i = 0; i < rows; ++i) {
        const Word* row = A.row(i);
        __builtin_prefetch(A.row(std::min(i + 16, rows - 1)) + words - 1);
        for (Index w = 0; w < words; ++w) {
            columns[w * rows + i] = is_plain ? row[w] : A.word(i, w);
        }
    }
}

template <Logic Sum>
void multiply(const bits::Product& product, Word* memory)
{
    const auto& [algebra, A, B, C, adds] = product;
    Word* const table = memory;
    const Strips strips(C, table + tables * table_size);
    Word* const columns = strips[strips.count()];
    // A Boolean sum stops changing once it is all ones, as these first rows of each strip are.
    Index finished[most_strips] = {};

    const Index step = panel_words(A.cols) * word_bits;
    strips.start(adds);
    for (Index k = 0; k < A.cols && *std::min_element(finished, finished + strips.count()) < C.rows;
         k += step) {
        const bits::In panel = A.block(0, k, A.rows_reaching(k + step), step);
        pack(panel, columns);
        for (Index s = 0; s < strips.count(); ++s) {
            const Index end = std::min(k + panel.cols, B.rows_reaching((s + 1) * width * word_bits));
            for (Index top = k; top < end && finished[s] < C.rows; top += word_bits) {
                build_tables<Sum>(B, top, s * width, table);
                prefetch(B.block(top + word_bits, s * width * word_bits, word_bits, width * word_bits));
                look_up<Sum>(table, columns + (top - k) / word_bits * panel.rows, finished[s],
                             A.rows_reaching(top + word_bits), strips[s]);
                while (Sum == Logic::Or && finished[s] < C.rows &&
                       is_all_ones(strips[s] + finished[s] * width)) {
                    ++finished[s];
                }
            }
        }
    }
    strips.finish();
}

inline void multiply_in_either(const bits::Product& product, Word* memory)
{
    (product.algebra == Algebra::Boolean ? multiply<Logic::Or> : multiply<Logic::Xor>)(product, memory);
}

inline constexpr DenseBitProduct method{.most_rows = most_rows,
                                        .most_cols = most_strips * width * word_bits,
                                        .strip_cols = width * word_bits,
                                        .cycles = 2 + tables * (0.25 + 0.4 * vectors),
                                        .extra_rows = 4 << bits_per_table,
                                        .memory = memory,
                                        .multiply = multiply_in_either};

} // namespace morse::kernels::MORSE_TARGET::four_russians
HWY_AFTER_NAMESPACE();
