// Vectors of words, and the way to a bit matrix's edges.
#pragma once

#include "kernels/bits/kernels.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

using bits::Algebra;
using bits::Logic;
using bits::Word;
using bits::word_bits;

inline constexpr hn::ScalableTag<Word> word_tag;
using Words = hn::Vec<hn::ScalableTag<Word>>;
inline constexpr int word_lanes = lanes<double>;

template <Logic Kind>
MORSE_INLINE Words combined(Words a, Words b)
{
    if constexpr (Kind == Logic::And) {
        return hn::And(a, b);
    } else if constexpr (Kind == Logic::Or) {
        return hn::Or(a, b);
    } else {
        return hn::Xor(a, b);
    }
}

template <Logic Sum>
MORSE_INLINE Words sum_of_three(Words a, Words b, Words c)
{
    return Sum == Logic::Or ? hn::Or3(a, b, c) : hn::Xor3(a, b, c);
}

/// Highway's IfVecThenElse chooses whole lanes on some targets.
MORSE_INLINE Words select_bits(Words mask, Words yes, Words no)
{
    return hn::Xor(no, hn::And(mask, hn::Xor(yes, no)));
}

/// Asks for a block whose rows lie too far apart for the processor to foresee.
template <class W>
MORSE_INLINE void prefetch(const bits::BitView<W>& A)
{
    const Index words = A.words();
    for (Index i = 0; i < A.rows && words > 0; ++i) {
        for (Index w = 0; w < words; w += 8) {
            __builtin_prefetch(A.row(i) + w, 0, 2);
        }
        __builtin_prefetch(A.row(i) + words - 1, 0, 2);
    }
}

/// The columns of a matrix that one vector holds, from word `first` on. Bits that do not count load as zeros,
/// as do rows and words outside the matrix.
template <class W>
class Strip {
public:
    MORSE_INLINE Strip(const bits::BitView<W>& A, Index first)
        : A_(A), first_(first), cols_(std::max<Index>(A.cols - first * word_bits, 0)),
          plain_rows_(std::min(A.rows, first * word_bits - A.diagonal + 1)), range_(0, bits::words_for(cols_))
    {
        const Index whole = std::min<Index>(cols_ / word_bits, word_lanes);
        const Words last = hn::Set(word_tag, ~bits::bits_from(cols_ % word_bits));
        mask_ = hn::Or(hn::VecFromMask(word_tag, hn::FirstN(word_tag, whole)),
                       hn::IfThenElseZero(hn::FirstN(word_tag, whole + 1), last));
    }

    /// Ones in the matrix's columns.
    MORSE_INLINE Words mask() const { return mask_; }

    /// Whether row i and those above it may go without masks, where those cost time.
    MORSE_INLINE bool is_whole_to(Index i) const
    {
        return HWY_TARGET != HWY_AVX3 && i < plain_rows_ && cols_ >= word_lanes * word_bits;
    }
    MORSE_INLINE Words load_whole(Index i) const { return hn::LoadU(word_tag, A_.row(i) + first_); }
    MORSE_INLINE void store_whole(Index i, Words x) const { hn::StoreU(x, word_tag, A_.row(i) + first_); }

    MORSE_INLINE Words load(Index i) const
    {
        if (i < plain_rows_) [[likely]] {
            return hn::And(load_words(i), mask_);
        }
        return i < A_.rows ? hn::And(hn::And(load_words(i), mask_), from_diagonal(i)) : hn::Zero(word_tag);
    }

    MORSE_INLINE void store(Index i, Words x) const
    {
        if (cols_ >= word_lanes * word_bits) {
            store_whole(i, x);
        } else {
            range_.store(hn::BitCast(Tag<double>(), select_bits(mask_, x, load_words(i))),
                         reinterpret_cast<double*>(A_.row(i) + first_));
        }
    }

private:
    MORSE_INLINE Words load_words(Index i) const
    {
        return hn::BitCast(word_tag, range_.load(reinterpret_cast<const double*>(A_.row(i) + first_)));
    }

    MORSE_INLINE Words from_diagonal(Index i) const
    {
        const Index column = i + A_.diagonal - first_ * word_bits;
        const Index before = std::min<Index>(column / word_bits, word_lanes);
        const Words from_word = hn::IfThenElse(hn::FirstN(word_tag, before + 1),
                                               hn::Set(word_tag, bits::bits_from(column % word_bits)),
                                               hn::Set(word_tag, ~Word{0}));
        return hn::IfThenZeroElse(hn::FirstN(word_tag, before), from_word);
    }

    bits::BitView<W> A_;
    Index first_;
    Index cols_;
    Index plain_rows_; ///< The diagonal passes to the left of the strip in these.
    LaneRange<double> range_;
    Words mask_;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
