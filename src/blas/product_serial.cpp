// One thread's share of a product: cache blocks, and the choice of what to pack.
#include "blas/product_blocks.hpp"

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/table.hpp"

namespace morse::blas {
namespace {

constexpr Index stack_bytes = 24 << 10;
/// The packed part of B is reread from the last-level cache, which the cores share.
constexpr Index right_panel_bytes = 6 << 20;
/// Columns of a narrow product's large factor that are read side by side.
constexpr Index streamed_depth = 40;

struct Plan {
    Index rows;
    Index cols;
    Index depth;
    bool packs_A;
    bool packs_B;

    Index A_size() const { return packs_A ? rows * depth : 0; }
    Index size() const { return A_size() + (packs_B ? cols * depth : 0); }
};

/// The size of equal blocks, in whole units, of which none is larger than about `most`.
Index even_block(Index size, Index most, Index unit)
{
    const Index blocks = size <= most ? 1 : ceil_div(size, std::max(most / unit, Index{1}) * unit);
    return round_up(ceil_div(size, blocks), unit);
}

template <class T>
Plan plan_for(const Product<T>& product, Index depth)
{
    const auto& kernel = kernels::table<T>().product;
    const Matrix<const T>& A = product.A.matrix;
    const Matrix<const T>& B = product.B.matrix;
    // Packing pays when a factor is read often, or when its steps lie so far apart that they defeat the
    // caches.
    const auto is_compact = [&](const Matrix<const T>& X) {
        return X.col_stride * depth * Index{sizeof(T)} <= 128 << 10;
    };
    const bool reads_A_in_place = !product.A.stored.is_triangle && A.row_stride == 1 &&
                                  !(is_complex<T> && A.conj) &&
                                  (is_compact(A) ? B.rows <= kernel.in_place_cols
                                                 : B.rows <= kernel.tile_cols && depth <= streamed_depth);
    const bool reads_B_in_place =
        !product.B.stored.is_triangle && (B.col_stride == 1 ? A.rows <= 700 : is_compact(B) && A.rows <= 100);
    // A narrow product uses each sliver of A at once, from the nearest cache, unless its columns want long
    // runs.
    const Index rows = B.rows <= narrow_size && A.row_stride != 1 ? kernel.tile_rows : cached_rows<T>(depth);
    return {even_block(A.rows, rows, kernel.tile_rows),
            even_block(B.rows, right_panel_bytes / Index{sizeof(T)} / depth, kernel.right_width), depth,
            !reads_A_in_place, !reads_B_in_place};
}

template <class T>
kernels::Factor<T> prepare(const ProductInput<T>& input, bool packs, T* memory, Index width)
{
    if (!packs) {
        return kernels::in_place(input.matrix, width);
    }
    const kernels::Slivers<T> packed(memory, width, input.matrix.cols);
    pack(input, packed);
    return packed.factor();
}

template <class T>
void follow(const Plan& plan, const Product<T>& product, T* memory)
{
    const auto& kernel = kernels::table<T>().product;
    const auto& [alpha, A, B, beta, C, shape] = product;
    for (Index j = 0; j < C.cols; j += plan.cols) {
        const Index cols = std::min(plan.cols, C.cols - j);
        const Index end_row = shape.end_row(j + cols - 1, C.rows);
        for (Index p = 0; p < product.depth(); p += plan.depth) {
            const Index depth = std::min(plan.depth, product.depth() - p);
            const auto right =
                prepare(B.block(j, p, cols, depth), plan.packs_B, memory + plan.A_size(), kernel.right_width);
            for (Index i = shape.first_row(j, C.rows); i < end_row; i += plan.rows) {
                const Index rows = std::min(plan.rows, end_row - i);
                const Matrix<const T> next =
                    A.matrix.block(i + rows, p, std::min(rows, end_row - i - rows), depth);
                const kernels::Upcoming<T> upcoming{right.data + right.sliver_stride,
                                                    right.is_packed ? cols * depth : 0,
                                                    next.row_stride == 1 ? next : next.transposed()};
                kernel.multiply({rows, cols, depth, alpha, p == 0 ? beta : T(1),
                                 prepare(A.block(i, p, rows, depth), plan.packs_A, memory, kernel.tile_rows),
                                 right, &C(i, j), C.col_stride, shape.from(i, j),
                                 plan.packs_A ? &upcoming : nullptr});
            }
        }
    }
}

/// Shrinks the blocks if it must, which happens only when memory is refused.
template <class T>
__attribute__((noinline)) void follow_on_stack(Plan plan, const Product<T>& product)
{
    StackBuffer<T, stack_bytes / sizeof(T)> buffer;
    if (plan.size() > buffer.capacity) {
        const auto& kernel = kernels::table<T>().product;
        plan = {.rows = kernel.tile_rows,
                .cols = product.B.stored.is_triangle ? kernel.right_width : plan.cols,
                .depth = std::min(plan.depth, buffer.capacity / (kernel.tile_rows + kernel.right_width)),
                .packs_A = plan.packs_A,
                .packs_B = product.B.stored.is_triangle};
    }
    follow(plan, product, buffer.data());
}

template <class T>
void follow(const Plan& plan, const Product<T>& product)
{
    if (plan.size() * Index{sizeof(T)} > stack_bytes) {
        if (const Scratch<T> memory(plan.size()); memory) {
            follow(plan, product, memory.data());
            return;
        }
    }
    follow_on_stack(plan, product);
}

} // namespace

template <class T>
Index cached_rows(Index depth)
{
    const Index unit = kernels::table<T>().product.tile_rows;
    const Index rows = settings().l2_cache * 40 / 100 / Index{sizeof(T)} / depth;
    return std::max(rows / unit, Index{1}) * unit;
}

template <class T>
Index depth_block_for(const Product<T>& product)
{
    const Index usual = kernels::table<T>().product.depth_block;
    const bool is_tall = product.C.rows > product.C.cols;
    const ProductInput<T>& large = is_tall ? product.A : product.B;
    const bool is_streamed =
        std::min(product.C.rows, product.C.cols) <= narrow_size && large.matrix.rows >= 256 &&
        large.matrix.rows * product.depth() >= streamed_elements && !large.stored.is_triangle;
    if (!is_streamed) {
        return even_block(product.depth(), usual, 1);
    }
    // The large factor comes from memory once, in the longest runs that its layout has.
    return even_block(product.depth(), large.matrix.row_stride == 1 ? streamed_depth : 4 * usual, 1);
}

template <class T>
void multiply_serially(const Product<T>& product, Index depth_block)
{
    if (depth_block > streamed_depth || product.depth() == depth_block) {
        follow(plan_for(product, depth_block), product);
        return;
    }
    // Short chains revisit C often, so it is cut into pieces that stay in cache.
    const Matrix<T>& C = product.C;
    const Index length = cached_rows<T>(std::min(C.rows, C.cols) + depth_block);
    for (Index j = 0; j < C.cols; j += length) {
        for (Index i = 0; i < C.rows; i += length) {
            const Product<T> piece =
                product.block(i, j, std::min(length, C.rows - i), std::min(length, C.cols - j));
            follow(plan_for(piece, depth_block), piece);
        }
    }
}

MORSE_FOR_ALL_SCALARS(cached_rows);
MORSE_FOR_ALL_SCALARS(depth_block_for);
MORSE_FOR_ALL_SCALARS(multiply_serially);

} // namespace morse::blas
