// Transitive closure, by Warshall's algorithm on blocks of vertices. It costs about as much as one product.
#include "bits/bits.hpp"
#include "core/scratch.hpp"

namespace morse::bits {
namespace {

void close_by_rows(const Out& A)
{
    for (Index k = 0; k < A.rows; ++k) {
        for (Index w = 0; w < A.words(); ++w) {
            const Word onward = A.word(k, w);
            for (Index i = 0; onward != 0 && i < A.rows; ++i) {
                A.row(i)[w] |= A.is_set(i, k) ? onward : 0;
            }
        }
    }
}

Out copy_of(const Out& A, Word* memory)
{
    const Out B{memory, A.rows, A.cols, A.words()};
    copy(A.in(), B);
    return B;
}

void close_within(const Out& A, Index spare_words)
{
    const Index n = A.rows;
    const Index step = std::min<Index>(n > 2048 ? n / 2048 * 512 : round_up(n / 4, word_bits), 1024);
    const Scratch<Word> memory(2 * step * A.words());
    if (n <= word_bits || !memory) {
        close_by_rows(A);
        return;
    }
    spare_words -= 2 * step * A.words();
    // After each step, A has the paths whose inner vertices come before k + step.
    for (Index k = 0; k < n; k += step) {
        const Out within = A.block(k, k, step, step);
        const Out leaving = A.block(k, 0, step, n);
        close_within(within, spare_words);
        const Out onward = copy_of(leaving, memory.data());
        multiply({Algebra::Boolean, within.in(), leaving.in(), onward, true}, Method::Fastest, spare_words);
        const Out arriving = copy_of(A.block(0, k, n, step), memory.data() + step * A.words());
        multiply({Algebra::Boolean, arriving.in(), onward.in(), A, true}, Method::Fastest, spare_words);
    }
}

} // namespace

void close(const Out& A)
{
    close_within(A, A.rows * A.words());
}

} // namespace morse::bits
