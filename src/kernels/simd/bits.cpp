// Matrices of bits: products, runs of words, and transposition.
#include <bit>

#include "kernels/bits/kernels.hpp"
#include "kernels/family.hpp"

#include "kernels/bits/four_russians.hpp"
#include "kernels/bits/gfni_in_seven.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <Logic Kind>
void combine_by(Index words, const Word* a, const Word* b, Word* c)
{
    Index w = 0;
    for (; w + word_lanes <= words; w += word_lanes) {
        hn::StoreU(combined<Kind>(hn::LoadU(word_tag, a + w), hn::LoadU(word_tag, b + w)), word_tag, c + w);
    }
    // The next call may load these, and would wait for a masked store.
    for (; w < words; ++w) {
        c[w] = bits::combined(Kind, a[w], b[w]);
    }
}

void combine(Logic logic, Index words, const Word* a, const Word* b, Word* c)
{
    if (logic == Logic::Or) {
        combine_by<Logic::Or>(words, a, b, c);
    } else if (logic == Logic::Xor) {
        combine_by<Logic::Xor>(words, a, b, c);
    } else {
        combine_by<Logic::And>(words, a, b, c);
    }
}

template <Logic Sum>
Word dot_by(Index words, const Word* a, const Word* b)
{
    Words sums = hn::Zero(word_tag);
    Index w = 0;
    for (; w + word_lanes <= words; w += word_lanes) {
        sums = combined<Sum>(sums, hn::And(hn::LoadU(word_tag, a + w), hn::LoadU(word_tag, b + w)));
    }
    Word each[word_lanes];
    hn::StoreU(sums, word_tag, each);
    Word sum = 0;
    for (const Word word : each) {
        sum = bits::combined(Sum, sum, word);
    }
    for (; w < words; ++w) {
        sum = bits::combined(Sum, sum, a[w] & b[w]);
    }
    return sum;
}

Word dot(Algebra algebra, Index words, const Word* a, const Word* b)
{
    return algebra == Algebra::Boolean ? dot_by<Logic::Or>(words, a, b) : dot_by<Logic::Xor>(words, a, b);
}

using Square = Word[word_bits][word_lanes];

/// Transposes the 64 x 64 bits in each lane, by swapping the off-diagonal blocks of each size.
template <int Size = 32>
void transpose_lanes(Square& square)
{
    const Words low = hn::Set(word_tag, ~Word{0} / ((Word{1} << Size) + 1));
    for (int top = 0; top < word_bits; top += 2 * Size) {
        for (int i = top; i < top + Size; ++i) {
            const Words a = hn::Load(word_tag, square[i]);
            const Words b = hn::Load(word_tag, square[i + Size]);
            hn::Store(select_bits(low, a, hn::ShiftLeft<Size>(b)), word_tag, square[i]);
            hn::Store(select_bits(low, hn::ShiftRight<Size>(a), b), word_tag, square[i + Size]);
        }
    }
    if constexpr (Size > 1) {
        transpose_lanes<Size / 2>(square);
    }
}

void transpose_bits(const bits::In& A, const bits::Out& B)
{
    alignas(64) Square squares[BitKernels::most_transposed / word_bits];
    const Index last = B.words() - 1;
    for (Index w = 0; w < A.words(); w += word_lanes) {
        const Strip strip(A, w);
        for (Index q = 0; q <= last; ++q) {
            for (Index r = 0; r < word_bits; ++r) {
                hn::Store(strip.load(q * word_bits + r), word_tag, squares[q][r]);
            }
            transpose_lanes(squares[q]);
        }
        const bits::Out rows = B.block(w * word_bits, 0, word_lanes * word_bits, B.cols);
        for (Index i = 0; i < rows.rows; ++i) {
            Word* const row = rows.row(i);
            for (Index q = 0; q < last; ++q) {
                row[q] = squares[q][i % word_bits][i / word_bits];
            }
            rows.set_word(i, last, squares[last][i % word_bits][i / word_bits]);
        }
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const BitKernels& family()
{
#ifdef MORSE_HAS_GFNI_KERNEL
    constexpr const DenseBitProduct* by_gfni = &gfni::method;
#else
    constexpr const DenseBitProduct* by_gfni = nullptr;
#endif
#if HWY_TARGET == HWY_AVX2
    constexpr const DenseBitProduct* in_seven = &gfni::in_seven::method;
#else
    constexpr const DenseBitProduct* in_seven = by_gfni;
#endif
    static constexpr BitKernels ours{word_lanes, four_russians::method, by_gfni, in_seven, combine,
                                     dot,        transpose_bits};
    return ours;
}

} // namespace morse::kernels::MORSE_TARGET
