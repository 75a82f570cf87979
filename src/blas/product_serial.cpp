// One thread's share of a product: cache blocks, and the choice of what to pack.
#include "blas/product.hpp"

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "core/tune.hpp"
#include "kernels/table.hpp"

namespace morse::blas {
namespace {

constexpr Index stack_bytes = 24 << 10;
/// The packed part of B is reread from the last-level cache, which the cores share.
constexpr Index right_panel_bytes = 6 << 20;

struct Plan {
    Index rows;
    Index cols;
    Index depth;
    bool packs_A;
    bool packs_B;

    Index A_size() const { return packs_A ? rows * depth : 0; }
    Index size() const { return A_size() + (packs_B ? cols * depth : 0); }
};

/// The size of equal blocks, in whole units, of which none is larger than `most`.
Index even_block(Index size, Index most, Index unit)
{
    return round_up(
        size <= most ? size : ceil_div(size, ceil_div(size, std::max(most / unit, Index{1}) * unit)), unit);
}

template <class T>
Plan plan_for(const Product<T>& product)
{
    const auto& kernel = kernels::table<T>().product;
    const Matrix<const T>& A = product.A.matrix;
    const Matrix<const T>& B = product.B.matrix;
    Plan plan{};
    plan.depth = even_block(product.depth(), TUNE("KC", kernel.depth_block), 1);
    plan.rows = even_block(A.rows, cached_rows<T>(plan.depth), kernel.tile_rows);
    plan.cols = even_block(B.rows, TUNE("NCB", right_panel_bytes) / Index{sizeof(T)} / plan.depth,
                           kernel.right_width);
    plan.packs_A = product.A.stored.is_triangle || A.row_stride != 1 || (is_complex<T> && A.conj) ||
                   B.rows > TUNE("PA", 64);
    plan.packs_B =
        product.B.stored.is_triangle || A.rows > (B.col_stride == 1 ? TUNE("PBN", 1000) : TUNE("PBT", 100));
    return plan;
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
                const auto left = prepare(A.block(i, p, rows, depth), plan.packs_A, memory, kernel.tile_rows);
                kernel.multiply({rows, cols, depth, alpha, p == 0 ? beta : T(1), left, right, &C(i, j),
                                 C.col_stride, shape.from(i, j)});
            }
        }
    }
}

template <class T>
__attribute__((noinline)) void follow_on_stack(Plan plan, const Product<T>& product)
{
    StackBuffer<T, stack_bytes / sizeof(T)> buffer;
    if (plan.size() > buffer.capacity) {
        const auto& kernel = kernels::table<T>().product;
        plan.rows = kernel.tile_rows;
        plan.packs_B = product.B.stored.is_triangle;
        plan.cols = plan.packs_B ? kernel.right_width : plan.cols;
        plan.depth = std::min(plan.depth, buffer.capacity / (kernel.tile_rows + kernel.right_width));
    }
    follow(plan, product, buffer.data());
}

} // namespace

template <class T>
Index cached_rows(Index depth)
{
    const Index unit = kernels::table<T>().product.tile_rows;
    const Index rows = settings().l2_cache * TUNE("L2", 50) / 100 / Index{sizeof(T)} / depth;
    return std::max(rows / unit, Index{1}) * unit;
}

template <class T>
void multiply_serially(const Product<T>& product)
{
    const Plan plan = plan_for(product);
    if (plan.size() * Index{sizeof(T)} > stack_bytes) {
        if (const Scratch<T> memory(plan.size()); memory) {
            follow(plan, product, memory.data());
            return;
        }
    }
    follow_on_stack(plan, product);
}

MORSE_FOR_ALL_SCALARS(cached_rows);
MORSE_FOR_ALL_SCALARS(multiply_serially);

} // namespace morse::blas
