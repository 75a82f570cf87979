// Shares a product among threads, in ways that leave its bits unchanged.
#include "blas/product_blocks.hpp"

#include <bit>

#include "blas/scale.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {
namespace {

/// The arithmetic, and the memory traffic that dominates a skinny product.
template <class T>
double estimated_time(const Product<T>& product)
{
    const auto m = static_cast<double>(std::max(product.C.rows, kernels::table<T>().product.right_width));
    const auto n = static_cast<double>(product.C.cols);
    const auto k = static_cast<double>(product.depth());
    const double elements = product.shape.is_triangle ? m * n / 2 : m * n;
    return product_time<T>(elements * k) + (elements + (m + n) * k) * sizeof(T) / 100;
}

/// The columns of C's strip `i`, of `strips` that take equally long.
template <class T>
runtime::Range strip(const Product<T>& product, Index strips, Index i)
{
    const auto& kernel = kernels::table<T>().product;
    const Index cols = product.C.cols;
    if (!product.shape.is_triangle) {
        return runtime::share(cols, kernel.tile_cols, strips, i);
    }
    // Each column of a triangle costs about a vector more than it holds.
    const auto shortest = static_cast<double>(kernel.right_width);
    const double longest = static_cast<double>(cols) + shortest;
    const bool is_upper = product.shape.uplo == Uplo::Upper;
    const auto edge = [&](Index s) {
        const double share = static_cast<double>(is_upper ? s : strips - s) / static_cast<double>(strips);
        const double height = std::sqrt(share * longest * longest + (1 - share) * shortest * shortest);
        const double place = is_upper ? height - shortest : longest - height;
        return s == strips ? cols
                           : std::min(cols, std::lround(place / static_cast<double>(kernel.tile_cols)) *
                                                kernel.tile_cols);
    };
    return {edge(i), edge(i + 1) - edge(i)};
}

/// The number of column strips that gives each thread the least to do.
template <class T>
Index best_strip_count(const Product<T>& product, Index threads)
{
    // In multiply-adds: packing an element, and a cache line that two threads write.
    constexpr double packing_cost = 24;
    constexpr double contention_cost = 8000;
    const auto& kernel = kernels::table<T>().product;
    Index best = 1;
    double least = std::numeric_limits<double>::max();
    for (Index strips = threads; strips >= 1; --strips) {
        const auto m =
            static_cast<double>(round_up(ceil_div(product.C.rows, threads / strips), kernel.right_width));
        const auto n = static_cast<double>(round_up(ceil_div(product.C.cols, strips), kernel.tile_cols));
        const double cost = (m * n + packing_cost * (m + n)) * static_cast<double>(product.depth()) +
                            (threads / strips > 1 ? contention_cost * n : 0);
        if (cost < least) {
            least = cost;
            best = strips;
        }
    }
    return best;
}

/// Each thread packs for itself. Shared panels, handed out as tasks, were up to a fifth slower on cores
/// that share no cache, and no faster on those that do.
template <class T>
void multiply_by_blocks(const Product<T>& product, Index depth_block, int threads)
{
    const auto& kernel = kernels::table<T>().product;
    const Matrix<T>& C = product.C;
    // A triangle's pieces are unequal, unless each is a whole strip, so there are spare ones to even things
    // out.
    const bool is_triangle = product.shape.is_triangle;
    const Index strips = is_triangle && threads <= 8 ? threads : best_strip_count(product, threads);
    const Index pieces = (is_triangle && strips < threads ? 3 : 1) * (threads / strips);
    runtime::parallel_for(strips * pieces, threads, [&](Index block) {
        const auto [j, cols] = strip(product, strips, block / pieces);
        const Index top = product.shape.first_row(j, C.rows);
        const Index height = product.shape.end_row(j + cols - 1, C.rows) - top;
        const auto [i, rows] = runtime::share(height, kernel.right_width, pieces, block % pieces);
        if (rows > 0 && cols > 0) {
            multiply_serially(product.block(top + i, j, rows, cols), depth_block);
        }
    });
}

/// A small C has too few blocks to share, so a long depth is cut, by the sizes alone.
template <class T>
Index depth_pieces(const Product<T>& product)
{
    constexpr Index least_depth = 1024;
    constexpr Index most_elements = 1 << 17;
    const Index elements = product.C.rows * product.C.cols;
    if (product.depth() < 2 * least_depth || product.depth() < 8 * std::max(product.C.rows, product.C.cols)) {
        return 1;
    }
    const Index pieces = std::min({product.depth() / least_depth, most_elements / elements, Index{128}});
    return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(pieces)));
}

/// Returns false when there is no memory for the partial sums.
template <class T>
bool multiply_by_depth(const Product<T>& product, Index pieces, int threads)
{
    const Matrix<T>& C = product.C;
    const Index piece_size = round_up(C.rows * C.cols, 16);
    const Scratch<T> memory(pieces * piece_size);
    if (!memory) {
        return false;
    }
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(product.depth(), 16, pieces, piece);
        Product<T> part = product.depth_range(first, count);
        part.beta = 0;
        part.C = column_major(memory.data() + piece * piece_size, C.rows, C.cols, C.rows);
        multiply_serially(part, depth_block_for(part));
    });
    add_to(product.beta, C, product.shape, [&](Index i, Index j) {
        T sum = 0;
        for (Index piece = 0; piece < pieces; ++piece) {
            sum += memory.data()[piece * piece_size + i + j * C.rows];
        }
        return sum;
    });
    return true;
}

/// A few rows leave the vectors mostly empty. Their transpose fills them, but needs a C of its own.
template <class T>
bool multiply_transposed(const Product<T>& product) // NOLINT(misc-no-recursion)
{
    const Matrix<T>& C = product.C;
    const bool has_few_rows = 4 * C.rows <= kernels::table<T>().product.right_width && C.cols > narrow_size;
    if (!has_few_rows || product.depth() <= small_depth || product.shape.is_triangle) {
        return false;
    }
    const Scratch<T> memory(C.rows * C.cols);
    if (!memory) {
        return false;
    }
    Product<T> sums = product.transposed();
    sums.beta = 0;
    sums.C = column_major(memory.data(), C.cols, C.rows, C.cols);
    multiply(sums);
    add_to(product.beta, C, product.shape, [&](Index i, Index j) { return sums.C(j, i); });
    return true;
}

} // namespace

template <class T>
void multiply(const Product<T>& product)
{
    if (product.C.row_stride != 1) {
        multiply(product.transposed());
        return;
    }
    if (multiply_transposed(product)) {
        return;
    }
    const int threads = runtime::threads_for(estimated_time(product));
    const Index pieces = depth_pieces(product);
    if (pieces > 1 && multiply_by_depth(product, pieces, threads)) {
        return;
    }
    const Index depth_block = depth_block_for(product);
    if (threads == 1) {
        multiply_serially(product, depth_block);
    } else {
        multiply_by_blocks(product, depth_block, threads);
    }
}

MORSE_FOR_ALL_SCALARS(multiply);

} // namespace morse::blas
