// A large product as tasks: each panel of B is packed once for all threads, and no step ends in a barrier.
#include "blas/product_blocks.hpp"

#include "core/scratch.hpp"
#include "core/tune.hpp"
#include "kernels/table.hpp"
#include "runtime/openmp_executor.hpp"

namespace morse::blas {
namespace {

using runtime::Handle;
using runtime::Priority;

/// A step's panel is packed while the one before it is in use.
constexpr Index slots = 2;
/// The tasks that pack one group's panel, so that the first step starts on several threads.
constexpr Index chunks = 4;

template <class T>
struct PackRight {
    static constexpr const char* name = "pack";
    const Product<T>* product;
    Index j;
    Index p;

    /// `packed` has one column for each of B's rows.
    void operator()(const Matrix<T>& packed) const
    {
        pack(product->B.block(j, p, packed.cols, packed.rows),
             {packed.data, kernels::table<T>().product.right_width, packed.rows});
    }
};

template <class T>
struct MultiplyBlock {
    static constexpr const char* name = "gemm";
    const Product<T>* product;
    Index i;
    Index j;
    Index p;

    void operator()(const Matrix<const T>& packed, const Matrix<T>& C) const
    {
        Product<T> block = product->block(i, j, C.rows, C.cols).depth_range(p, packed.rows);
        block.beta = p == 0 ? block.beta : T(1);
        const kernels::Slivers<T> B(const_cast<T*>(packed.data), kernels::table<T>().product.right_width,
                                    packed.rows);
        multiply_by_packed(block, B.factor());
    }
};

/// C is cut into blocks of rows x cols. `groups` columns of blocks are in progress at a time.
template <class T>
struct Schedule {
    const Product<T>& product;
    Index depth;
    Index rows;
    Index cols;
    Index groups;
    T* panels = nullptr;
    Handle* handles = nullptr;

    Index row_blocks() const { return ceil_div(product.C.rows, rows); }
    Index panel_size() const { return cols * depth; }
    Index panel_handles() const { return slots * groups * chunks; }
    Index handle_count() const { return panel_handles() + row_blocks() * groups; }

    void submit(runtime::Executor& executor) const
    {
        Index step = 0;
        for (Index first = 0; first < product.C.cols; first += groups * cols) {
            for (Index p = 0; p < product.depth(); p += depth, ++step) {
                for (Index group = 0; group < groups && first + group * cols < product.C.cols; ++group) {
                    submit_panel(executor, first + group * cols, p, group, step % slots * groups + group);
                }
            }
        }
    }

    void submit_panel(runtime::Executor& executor, Index j, Index p, Index group, Index place) const
    {
        const Matrix<T>& C = product.C;
        const Index width = std::min(cols, C.cols - j);
        const Index steps = std::min(depth, product.depth() - p);
        const runtime::Tiles<T> panel{column_major(panels + place * panel_size(), steps, width, steps),
                                      {handles + place * chunks, chunks}};
        const Index chunk_width = round_up(ceil_div(width, chunks), kernels::table<T>().product.right_width);
        for (Index left = 0, chunk = 0; left < width; left += chunk_width, ++chunk) {
            const runtime::Tiles<T> part{panel.view.col_range(left, std::min(chunk_width, width - left)),
                                         panel.handles.subspan(static_cast<std::size_t>(chunk), 1)};
            executor.submit(Priority::Urgent, PackRight<T>{&product, j + left, p}, overwrite(part));
        }
        const Index end_row = product.shape.end_row(j + width - 1, C.rows);
        for (Index block = product.shape.first_row(j, C.rows) / rows; block * rows < end_row; ++block) {
            const Index i = block * rows;
            const runtime::Tiles<T> target{C.block(i, j, std::min(rows, end_row - i), width),
                                           {handles + panel_handles() + block * groups + group, 1}};
            executor.submit(Priority::Normal, MultiplyBlock<T>{&product, i, j, p}, read(panel),
                            update(target));
        }
    }
};

} // namespace

template <class T>
bool multiply_with_shared_panels(const Product<T>& product, Index depth_block, int threads)
{
    const auto& kernel = kernels::table<T>().product;
    const Matrix<T>& C = product.C;
    const Index rows =
        even_block(C.rows, std::min(cached_rows<T>(depth_block), Index{TUNE("MR", 480)}), kernel.tile_rows);
    const Index groups = ceil_div(2 * Index{threads}, ceil_div(C.rows, rows));
    const Index most_cols =
        std::min(ceil_div(C.cols, groups) + kernel.right_width, TUNE("NC", cached_cols<T>(depth_block)));
    Schedule<T> schedule{product, depth_block, rows, even_block(C.cols, most_cols, kernel.right_width),
                         groups};
    const Scratch<T> panels(slots * groups * schedule.panel_size());
    const Scratch<Handle> handles(schedule.handle_count());
    if (!panels || !handles) {
        return false;
    }
    std::fill_n(handles.data(), schedule.handle_count(), Handle{});
    schedule.panels = panels.data();
    schedule.handles = handles.data();
    runtime::run_on_openmp(threads, [&](runtime::Executor& executor) { schedule.submit(executor); });
    return true;
}

MORSE_FOR_ALL_SCALARS(multiply_with_shared_panels);

} // namespace morse::blas
