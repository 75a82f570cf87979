// Chooses a product's method, and shares it among threads.
#include <bit>

#include "bits/bits.hpp"
#include "bits/cubic.hpp"
#include "bits/strassen.hpp"
#include "core/scratch.hpp"
#include "kernels/bits/kernels.hpp"
#include "kernels/family.hpp"
#include "runtime/threads.hpp"

namespace morse::bits {
namespace {

using kernels::BitKernels;
using kernels::DenseBitProduct;

constexpr double cycles_per_nanosecond = 3.5;

double real(Index count)
{
    return static_cast<double>(count);
}

/// From a sample, at places that follow no pattern that a matrix might have.
double estimate_ones_per_word(const In& A)
{
    const Index samples = std::clamp<Index>(A.rows * A.words() / 256, 8, 2048);
    const auto scaled = [](Word fraction, Index count) {
        return static_cast<Index>(real(count) * 0x1p-32 * static_cast<std::uint32_t>(fraction));
    };
    Index ones = 0;
    Word state = 0;
    for (Index sample = 0; sample < samples; ++sample) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        ones += std::popcount(A.word(scaled(state >> 32U, A.rows), scaled(state, A.words())));
    }
    return real(ones) / real(samples);
}

bool has_triangle(const Product& product)
{
    return product.A.is_triangular() || product.B.is_triangular();
}

double dense_cycles(const DenseBitProduct& kernel, const Product& product)
{
    return (real(product.A.rows) + kernel.extra_rows) * real(product.A.words() + 2) *
           real(ceil_div(product.C.cols, kernel.strip_cols)) * kernel.cycles;
}

/// Whether the eighth product costs more than the sums. They wait for memory, which few threads keep busy.
bool repays_strassen(const DenseBitProduct& kernel, const Product& product, int threads)
{
    constexpr double cycles_per_word = 6;
    if (product.algebra != Algebra::Gf2 || has_triangle(product) ||
        std::min({product.C.rows, product.C.cols, product.A.cols}) < 2048) {
        return false;
    }
    const double saved = dense_cycles(kernel, product) - 7 * dense_cycles(kernel, first_quarter(product));
    return saved / threads > cycles_per_word * real(words_of(product)) / std::min(threads, 4);
}

/// The cycles that each method would take on one core.
class Costs {
public:
    Costs(const BitKernels& simd, const Product& product)
        : ones_per_word(estimate_ones_per_word(product.A)), simd_(simd), p_(product),
          part_(product.A.is_triangular() ? 1.0 / 3 : 1)
    {
    }

    const DenseBitProduct* dense(Method method) const
    {
        if (method == Method::Gfni || method == Method::GfniInSeven) {
            return method == Method::Gfni ? simd_.gfni : simd_.gfni_in_seven;
        }
        return method == Method::FourRussians ? &simd_.four_russians : nullptr;
    }

    double of(Method method) const
    {
        const double m = real(p_.A.rows);
        const double depth = real(p_.A.words());
        if (const DenseBitProduct* kernel = dense(method)) {
            return part_ * dense_cycles(*kernel, p_);
        }
        const double lanes = real(simd_.lanes);
        const double width = real(p_.C.words());
        // A large B comes from afar.
        const bool is_near = p_.B.rows * p_.B.words() * Index{sizeof(Word)} <= settings().l2_cache;
        const double per_word = std::max(is_near ? 0.25 : 0.6, 1 / lanes);
        if (method == Method::Dots) {
            const double transposition = depth * (800 + 150 * width);
            return transposition + m * real(p_.C.cols) * (15 + depth * per_word);
        }
        return m * (10 + (depth + width) / 2 + part_ * depth * ones_per_word * (30 + width * per_word));
    }

    Method fastest(bool may_use_gfni) const
    {
        Method best = Method::Cubic;
        const auto consider = [&](Method method, bool is_possible) {
            best = is_possible && of(method) < of(best) ? method : best;
        };
        consider(Method::FourRussians, true);
        consider(Method::Gfni, may_use_gfni && p_.algebra == Algebra::Gf2 && has_gfni());
        consider(Method::Dots, !p_.adds && !has_triangle(p_));
        return best;
    }

    double ones_per_word;

private:
    const BitKernels& simd_;
    const Product& p_;
    double part_; ///< Of the work of a full product, as the blocks along a diagonal leave it.
};

/// The blocks of C that tasks take.
class Blocks {
public:
    Blocks(const Product& product, Index most_rows, Index most_cols, Index strip_cols)
        : product_(product), strip_cols_(strip_cols), strips_(ceil_div(product.C.cols, strip_cols)),
          down_(ceil_div(product.C.rows, most_rows)), across_(ceil_div(product.C.cols, most_cols))
    {
    }

    Index count() const { return down_ * across_; }
    Index most_rows() const
    {
        return std::min(product_.C.rows, round_up(ceil_div(product_.C.rows, down_), row_unit));
    }
    Index most_cols() const { return std::min(product_.C.cols, ceil_div(strips_, across_) * strip_cols_); }

    void cut_lower() { ++down_; }

    /// Cuts until the threads have equal shares. Each block prepares its own part of B, so they stay tall.
    void cut_for(int threads)
    {
        const Index multiple = product_.A.is_triangular() ? 4 * threads : threads;
        while (threads > 1 && count() < 8 * threads) {
            // Widths differ by a whole strip, so tall blocks of unequal widths are shared by their rows.
            const bool is_tall = most_rows() > 384;
            const bool are_alike =
                16 * (across_ * most_cols() - product_.C.cols) <= most_cols() && !has_triangle(product_);
            if ((is_tall && !are_alike ? down_ : count()) % multiple == 0) {
                return;
            }
            if (!is_tall && across_ < strips_) {
                ++across_;
            } else if (most_rows() > row_unit) {
                ++down_;
            } else {
                return;
            }
        }
    }

    /// Without the part of the depth where a triangle is zero. Its C is not empty, but its depth may be.
    Product operator[](Index number) const
    {
        const auto& [algebra, A, B, C, adds] = product_;
        // A triangular product's longest blocks come first.
        const auto [i, rows] = runtime::share(C.rows, row_unit, down_, number % down_);
        const auto [j, cols] = runtime::share(C.cols, strip_cols_, across_, across_ - 1 - number / down_);
        const Index k = A.first_word(i) * word_bits;
        const Index depth = std::max<Index>(B.rows_reaching(j + cols) - k, 0);
        return {algebra, A.block(i, k, rows, depth), B.block(k, j, depth, cols), C.block(i, j, rows, cols),
                adds};
    }

private:
    static constexpr Index row_unit = 32;

    const Product& product_;
    Index strip_cols_;
    Index strips_;
    Index down_;
    Index across_;
};

/// Does a product that has no terms.
bool is_done_at_once(const Product& product)
{
    const bool is_empty = product.A.cols == 0 || product.C.rows == 0 || product.C.cols == 0;
    if (is_empty && !product.adds) {
        zero(product.C);
    }
    return is_empty;
}

void multiply_cubic(const Product& product, double ones_per_word, int threads)
{
    Blocks blocks(product, threads > 1 ? 512 : product.C.rows, 32768, 512);
    blocks.cut_for(threads);
    runtime::parallel_for(blocks.count(), threads, [&](Index number) {
        if (const Product block = blocks[number]; !is_done_at_once(block)) {
            add_rows(block, ones_per_word);
        }
    });
}

/// A dense product's blocks, and the words that a thread needs for one.
struct Plan {
    Plan(const Product& product, const DenseBitProduct& method, int threads, Index spare_words)
        : kernel(method), blocks(product, kernel.most_rows, kernel.most_cols, kernel.strip_cols)
    {
        const auto words_for_rows = [&](Index rows) {
            return kernel.memory(rows, blocks.most_cols(), product.A.cols);
        };
        // Lower blocks cost less than idle threads, where they save memory.
        for (;; blocks.cut_lower()) {
            blocks.cut_for(threads);
            words = words_for_rows(blocks.most_rows());
            if (words * threads <= spare_words || blocks.most_rows() <= 256 || words_for_rows(256) == words) {
                return;
            }
        }
    }

    const DenseBitProduct& kernel;
    Blocks blocks;
    Index words = 0;
};

/// Only large blocks repay its sums and its ragged edges, and it must leave memory for each thread.
bool suits_seven(const DenseBitProduct& kernel, const Product& product, int threads, Index spare_words)
{
    if (has_triangle(product) || product.A.cols < 2048 || product.C.cols < 5000) {
        return false;
    }
    const Plan plan(product, kernel, threads, spare_words);
    return plan.blocks.most_rows() >= 2048 && plan.words * threads <= spare_words;
}

void multiply_dense(const Plan& plan, double ones_per_word, int threads, Index spare_words)
{
    threads = static_cast<int>(std::clamp<Index>(spare_words / plan.words, 1, threads));
    runtime::parallel_for(plan.blocks.count(), threads, [&](Index number) {
        const Product block = plan.blocks[number];
        if (is_done_at_once(block)) {
            return;
        }
        if (const Scratch<Word> memory(plan.words); memory) {
            plan.kernel.multiply(block, memory.data());
        } else {
            add_rows(block, ones_per_word);
        }
    });
}

/// False if memory is refused.
bool multiply_narrow(const Product& product, int threads)
{
    const auto& [algebra, A, B, C, adds] = product;
    const Scratch<Word> memory(B.cols * A.words());
    if (!memory) {
        return false;
    }
    const Out Bt{memory.data(), B.cols, B.rows, A.words()};
    for (Index j = 0; j < Bt.rows; ++j) {
        Bt.row(j)[Bt.words() - 1] = 0;
    }
    transpose(B, Bt);
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [i, rows] = runtime::share(product.C.rows, 8, threads, piece);
        multiply_by_dots(product.algebra, product.A.block(i, 0, rows, Bt.cols), Bt.in(),
                         product.C.block(i, 0, rows, Bt.rows));
    });
    return true;
}

} // namespace

bool has_gfni()
{
#ifdef __x86_64__
    return kernels::family<BitKernels>().gfni != nullptr && __builtin_cpu_supports("gfni");
#else
    return false;
#endif
}

void multiply(const Product& product, Method method, Index spare_words)
{
    if (is_done_at_once(product)) {
        return;
    }
    const Costs costs(kernels::family<BitKernels>(), product);
    const bool chooses = method == Method::Fastest || method == Method::FastestWithoutGfni;
    const Method asked = method;
    if (chooses) {
        method = costs.fastest(method == Method::Fastest);
    }
    const int threads = runtime::threads_for(costs.of(method) / cycles_per_nanosecond);
    if (const DenseBitProduct* kernel = costs.dense(method)) {
        if (chooses && repays_strassen(*kernel, product, threads) &&
            multiply_by_strassen(product, asked, spare_words)) {
            return;
        }
        const DenseBitProduct* seven = costs.dense(Method::GfniInSeven);
        if (chooses && method == Method::Gfni && suits_seven(*seven, product, threads, spare_words)) {
            kernel = seven;
        }
        multiply_dense(Plan(product, *kernel, threads, spare_words), costs.ones_per_word, threads,
                       spare_words);
    } else if (method == Method::Cubic || !multiply_narrow(product, threads)) {
        multiply_cubic(product, costs.ones_per_word, threads);
    }
}

} // namespace morse::bits
