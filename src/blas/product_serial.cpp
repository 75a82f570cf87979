// One thread's share of a product: cache blocks, and the choice of what to pack.
#include "blas/product_blocks.hpp"

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "core/tune.hpp"
#include "kernels/table.hpp"

namespace morse::blas {
namespace {

constexpr Index stack_bytes = 24 << 10;
/// About as many columns as the hardware prefetches at once.
constexpr Index streamed_depth = 16;

template <class T>
struct Plan {
    Index rows;
    Index cols;
    Index depth;
    bool packs_A;
    bool packs_B;
    const kernels::Factor<T>* packed_B = nullptr; ///< All of B, when someone else has packed it.

    Index A_size() const { return packs_A ? rows * depth : 0; }
    Index size() const { return A_size() + (packs_B ? cols * depth : 0); }
};

template <class T>
Plan<T> plan_for(const Product<T>& product, Index depth)
{
    const auto& kernel = kernels::table<T>().product;
    const Matrix<const T>& A = product.A.matrix;
    const Matrix<const T>& B = product.B.matrix;
    // Packing pays when a factor is read often enough, which is sooner if its steps lie far apart.
    const bool is_streamed = depth <= TUNE("SD", streamed_depth);
    const bool A_is_near = A.col_stride * depth * Index{sizeof(T)} <= TUNE("NEAR", 128 << 10);
    const bool reads_A_in_place = !product.A.stored.is_triangle && A.row_stride == 1 &&
                                  !(is_complex<T> && A.conj) &&
                                  B.rows <= (A_is_near || is_streamed ? TUNE("PA", 64) : kernel.tile_cols);
    const bool reads_B_in_place =
        !product.B.stored.is_triangle && A.rows <= (B.col_stride == 1 ? TUNE("PBN", 1000) : TUNE("PBT", 100));
    // A narrow product's block of A is used at once, and might as well come from the level 1 cache.
    const Index rows = B.rows <= narrow_size ? TUNE("NR", 2) * kernel.tile_rows : cached_rows<T>(depth);
    return {even_block(A.rows, rows, kernel.tile_rows),
            even_block(B.rows, cached_cols<T>(depth), kernel.right_width), depth, !reads_A_in_place,
            !reads_B_in_place};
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
void follow(const Plan<T>& plan, const Product<T>& product, T* memory)
{
    const auto& kernel = kernels::table<T>().product;
    const auto& [alpha, A, B, beta, C, shape] = product;
    for (Index j = 0; j < C.cols; j += plan.cols) {
        const Index cols = std::min(plan.cols, C.cols - j);
        const Index end_row = shape.end_row(j + cols - 1, C.rows);
        for (Index p = 0; p < product.depth(); p += plan.depth) {
            const Index depth = std::min(plan.depth, product.depth() - p);
            const auto right = plan.packed_B != nullptr ? *plan.packed_B
                                                        : prepare(B.block(j, p, cols, depth), plan.packs_B,
                                                                  memory + plan.A_size(), kernel.right_width);
            for (Index i = shape.first_row(j, C.rows); i < end_row; i += plan.rows) {
                const Index rows = std::min(plan.rows, end_row - i);
                kernel.multiply({rows, cols, depth, alpha, p == 0 ? beta : T(1),
                                 prepare(A.block(i, p, rows, depth), plan.packs_A, memory, kernel.tile_rows),
                                 right, &C(i, j), C.col_stride, shape.from(i, j)});
            }
        }
    }
}

/// Shrinks the blocks if it must, which happens only when memory is refused.
template <class T>
__attribute__((noinline)) void follow_on_stack(Plan<T> plan, const Product<T>& product)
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
void follow(const Plan<T>& plan, const Product<T>& product)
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
    const Index rows = settings().l2_cache * TUNE("L2", 40) / 100 / Index{sizeof(T)} / depth;
    return std::max(rows / unit, Index{1}) * unit;
}

template <class T>
Index depth_block_for(const Product<T>& product)
{
    const Index usual = TUNE("KC", kernels::table<T>().product.depth_block);
    const bool is_tall = product.C.rows > product.C.cols;
    const ProductInput<T>& large = is_tall ? product.A : product.B;
    const bool is_streamed =
        std::min(product.C.rows, product.C.cols) <= narrow_size && large.matrix.rows >= 256 &&
        large.matrix.rows * product.depth() >= streamed_elements && !large.stored.is_triangle;
    if (!is_streamed) {
        return even_block(product.depth(), usual, 1);
    }
    // The large factor comes from memory once, in the longest runs that its layout has.
    return even_block(product.depth(),
                      large.matrix.row_stride == 1 ? TUNE("SD", streamed_depth) : TUNE("LD", 4) * usual, 1);
}

template <class T>
void multiply_serially(const Product<T>& product, Index depth_block)
{
    if (depth_block > TUNE("SD", streamed_depth) || product.depth() == depth_block) {
        follow(plan_for(product, depth_block), product);
        return;
    }
    // Short chains revisit C often, so it is cut into pieces that stay in cache.
    const Matrix<T>& C = product.C;
    const Index length = round_up(cached_rows<T>(std::min(C.rows, C.cols)), 48);
    for (Index j = 0; j < C.cols; j += length) {
        for (Index i = 0; i < C.rows; i += length) {
            const Product<T> piece =
                product.block(i, j, std::min(length, C.rows - i), std::min(length, C.cols - j));
            follow(plan_for(piece, depth_block), piece);
        }
    }
}

template <class T>
void multiply_by_packed(const Product<T>& product, const kernels::Factor<T>& B)
{
    const Index rows = round_up(product.C.rows, kernels::table<T>().product.tile_rows);
    follow<T>({rows, product.C.cols, product.depth(), true, false, &B}, product);
}

MORSE_FOR_ALL_SCALARS(cached_rows);
MORSE_FOR_ALL_SCALARS(depth_block_for);
MORSE_FOR_ALL_SCALARS(multiply_serially);
MORSE_FOR_ALL_SCALARS(multiply_by_packed);

} // namespace morse::blas
