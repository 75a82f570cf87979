#include "bits/cubic.hpp"

#include <bit>

#include "kernels/bits/kernels.hpp"
#include "kernels/family.hpp"

namespace morse::bits {
namespace {

using kernels::BitKernels;

/// Adds row k of B to c. Only the words at either end have bits that do not count.
void add_row(const BitKernels& simd, Logic sum, const In& B, Index k, Word* c)
{
    Index first = B.first_word(k);
    const Index whole = B.cols / word_bits;
    if (k + B.diagonal > 0 && first < whole) {
        c[first] = combined(sum, c[first], B.word(k, first));
        ++first;
    }
    if (first < whole) {
        simd.combine(sum, whole - first, c + first, B.row(k) + first, c + first);
    }
    if (whole < B.words()) {
        c[whole] = combined(sum, c[whole], B.word(k, whole));
    }
}

/// The first word from w on that is not zero, or `end`.
Index next_used(const Word* row, Index w, Index end)
{
    while (w + 4 <= end && (row[w] | row[w + 1] | row[w + 2] | row[w + 3]) == 0) {
        w += 4;
    }
    while (w < end && row[w] == 0) {
        ++w;
    }
    return w;
}

} // namespace

void add_rows(const Product& product, double ones_per_word)
{
    const auto& [algebra, A, B, C, adds] = product;
    const auto& simd = kernels::family<BitKernels>();
    // A block of B stays in the level 2 cache, unless a row of C would then pass by for only a few sums.
    const Index depth = std::max(settings().l2_cache / 2 / (word_bits * B.words() * Index{sizeof(Word)}),
                                 static_cast<Index>(16 / std::max(ones_per_word, 1e-6)) + 1);
    for (Index left = 0; left < A.words(); left += depth) {
        const Index end = std::min(left + depth, A.words());
        for (Index i = 0; i < C.rows; ++i) {
            if (left == 0 && !adds) {
                std::fill_n(C.row(i), C.words() - 1, 0);
                C.set_word(i, C.words() - 1, 0);
            }
            for (Index w = std::max(left, A.first_word(i)); (w = next_used(A.row(i), w, end)) < end; ++w) {
                for (Word ones = A.word(i, w); ones != 0; ones &= ones - 1) {
                    add_row(simd, sum_of(algebra), B, w * word_bits + std::countr_zero(ones), C.row(i));
                }
            }
        }
    }
}

void multiply_by_dots(Algebra algebra, const In& A, const In& Bt, const Out& C)
{
    const auto& simd = kernels::family<BitKernels>();
    for (Index i = 0; i < C.rows; ++i) {
        for (Index w = 0; w < C.words(); ++w) {
            Word word = 0;
            for (Index bit = 0; bit < std::min(word_bits, C.cols - w * word_bits); ++bit) {
                const Word terms = simd.dot(algebra, A.words(), A.row(i), Bt.row(w * word_bits + bit));
                const bool is_set = algebra == Algebra::Boolean ? terms != 0 : __builtin_parityll(terms) != 0;
                word |= static_cast<Word>(is_set) << bit;
            }
            C.set_word(i, w, word);
        }
    }
}

} // namespace morse::bits
