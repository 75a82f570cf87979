// Shares a product among threads, in ways that leave its bits unchanged.
#include "blas/product_blocks.hpp"

#include <bit>

#include "core/scratch.hpp"
#include "core/tune.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {
namespace {

/// The arithmetic, and the memory traffic that dominates a skinny product.
template <class T>
double estimated_time(const Product<T>& product)
{
    const auto m = static_cast<double>(product.C.rows);
    const auto n = static_cast<double>(product.C.cols);
    const auto k = static_cast<double>(product.depth());
    const double elements = product.shape.is_triangle ? m * n / 2 : m * n;
    return product_time<T>(elements * k) + (elements + (m + n) * k) * sizeof(T) / 100;
}

/// The columns of C's strip `i`, of `strips` that hold equally many of its elements.
runtime::Range strip(const kernels::Shape& shape, Index cols, Index unit, Index strips, Index i)
{
    if (!shape.is_triangle) {
        return runtime::share(cols, unit, strips, i);
    }
    const auto edge = [&](Index s) {
        const double done = static_cast<double>(s) / static_cast<double>(strips);
        const double place = shape.uplo == Uplo::Upper ? std::sqrt(done) : 1 - std::sqrt(1 - done);
        return s == strips
                   ? cols
                   : std::min(cols,
                              std::lround(place * static_cast<double>(cols) / static_cast<double>(unit)) *
                                  unit);
    };
    return {edge(i), edge(i + 1) - edge(i)};
}

/// The number of column strips that gives each thread the least to compute and to pack.
Index best_strip_count(Index rows, Index cols, Index row_unit, Index col_unit, Index threads)
{
    constexpr Index packing_cost = 24; // In multiply-adds per element.
    Index best = 1;
    Index least = std::numeric_limits<Index>::max();
    for (Index strips = threads; strips >= 1; --strips) {
        const Index m = round_up(ceil_div(rows, threads / strips), row_unit);
        const Index n = round_up(ceil_div(cols, strips), col_unit);
        const Index cost = m * n + packing_cost * (m + n);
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
    const Index strips =
        TUNE("STRIPS", best_strip_count(C.rows, C.cols, kernel.right_width, kernel.tile_cols, threads));
    const Index pieces = threads / strips;
    runtime::parallel_for(strips * pieces, threads, [&](Index block) {
        const auto [j, cols] = strip(product.shape, C.cols, kernel.tile_cols, strips, block / pieces);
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
    for (Index j = 0; j < C.cols; ++j) {
        for (Index i = product.shape.first_row(j, C.rows); i < product.shape.end_row(j, C.rows); ++i) {
            T sum = 0;
            for (Index piece = 0; piece < pieces; ++piece) {
                sum += memory.data()[piece * piece_size + i + j * C.rows];
            }
            const T beta = product.beta;
            C(i, j) = beta == T(0) ? sum : sum + (beta == T(1) ? C(i, j) : beta * C(i, j));
        }
    }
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
