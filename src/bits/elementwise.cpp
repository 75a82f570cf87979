// The operations that pass over a matrix once.
#include "bits/bits.hpp"
#include "kernels/bits/kernels.hpp"
#include "kernels/family.hpp"
#include "runtime/threads.hpp"

namespace morse::bits {
namespace {

using kernels::BitKernels;

void combine_row(const BitKernels& simd, Logic logic, const Word* a, const Word* b, const Out& C, Index i)
{
    Word* const c = C.row(i);
    const Index whole = C.cols / word_bits;
    if (logic == Logic::Zero) {
        std::fill_n(c, whole, 0);
    } else if (logic != Logic::Copy) {
        simd.combine(logic, whole, a, b, c);
    } else if (a != c) {
        std::copy_n(a, whole, c);
    }
    if (whole < C.words()) {
        C.set_word(i, whole, combined(logic, a[whole], b[whole]));
    }
}

} // namespace

void combine(Logic logic, const In& A, const In& B, const Out& C)
{
    if (C.cols == 0) {
        return;
    }
    const auto& simd = kernels::family<BitKernels>();
    const int threads =
        runtime::threads_for(static_cast<double>(C.rows) * (2 + 0.2 * static_cast<double>(C.words())));
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(C.rows, 1, threads, piece);
        for (Index i = first; i < first + count; ++i) {
            combine_row(simd, logic, A.row(i), B.row(i), C, i);
        }
    });
}

void transpose(const In& A, const Out& B)
{
    const auto& simd = kernels::family<BitKernels>();
    constexpr Index side = BitKernels::most_transposed;
    const Index down = ceil_div(A.rows, side);
    const Index across = ceil_div(A.cols, side);
    const int threads = runtime::threads_for(static_cast<double>(A.rows * A.words()));
    const Index pieces = std::min<Index>(down * across, 4 * threads);
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(down * across, 1, pieces, piece);
        for (Index tile = first; tile < first + count; ++tile) {
            const Index i = tile % down * side;
            const Index j = tile / down * side;
            simd.transpose(A.block(i, j, side, side), B.block(j, i, side, side));
        }
    });
}

Index find_on_diagonal(const In& A)
{
    for (Index i = 0; i < std::min(A.rows, A.cols); ++i) {
        if (A.is_set(i, i)) {
            return i;
        }
    }
    return -1;
}

} // namespace morse::bits
