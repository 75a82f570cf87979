// The tasks that factor one tile column of an LU factorization.
#pragma once

#include <atomic>

#include "blas/level3.hpp"
#include "blas/product_blocks.hpp"
#include "lapack/factor.hpp"
#include "tile/panel_ring.hpp"

namespace morse::tile::lu {

using lapack::Pivot;

/// Rows count from the top of the whole matrix, where A starts at row `top` and the pivots at row `first`.
template <class T>
void swap_rows(const Matrix<T>& A, Index top, Index first, const ConstMatrix<Pivot>& ipiv)
{
    lapack::laswp(A.row_range(-top, top + A.rows), first, ipiv.col(0), lapack::Direction::Forward);
}

/// Factors some columns of a panel, and swaps the rows of the others. The last ones copy out L's triangle.
struct FactorColumns {
    static constexpr const char* name = "getrf";
    std::atomic<Index>* info;
    Index top;
    Index first;
    Index count;

    template <class T>
    void operator()(const Matrix<T>& A, const Matrix<Pivot>& all_pivots, const Matrix<T>& L) const
    {
        const Matrix<Pivot> ipiv = all_pivots.row_range(first, std::min(count, all_pivots.rows - first));
        const Index zero_pivot = lapack::getrf(A.block(first, first, A.rows - first, count), ipiv.data);
        if (zero_pivot != 0 && *info == 0) {
            *info = top + first + zero_pivot;
        }
        for (Index i = 0; i < ipiv.rows; ++i) {
            ipiv(i, 0) += static_cast<Pivot>(top + first);
        }
        const Index end = first + count;
        swap_rows(A.col_range(0, first), top, top + first, ipiv);
        swap_rows(A.col_range(end, A.cols - end), top, top + first, ipiv);
        if (end == A.cols) {
            copy_lower(A, L);
        }
    }
};

/// Columns [first, first + left) of a panel are factored, and the next `right` wait for their update.
struct Halves {
    Index first;
    Index left;
    Index right;
};

struct SolveHalf {
    static constexpr const char* name = "trsm";
    Halves halves;

    template <class T>
    void operator()(const Matrix<T>& A, const Matrix<T>& copy) const
    {
        const auto [first, left, right] = halves;
        const Matrix<T> U = A.block(first, first + left, left, right);
        blas::trsm(Uplo::Lower, Diag::Unit, T(1), A.block(first, first, left, left), U);
        for (Index j = 0; j < right; ++j) {
            std::copy_n(&U(0, j), left, &copy(0, j));
        }
    }
};

struct UpdateHalf {
    static constexpr const char* name = "gemm";
    Halves halves;
    bool starts_on_diagonal;

    template <class T>
    void operator()(const Matrix<const T>& U, const Matrix<T>& A) const
    {
        const auto [first, left, right] = halves;
        const Index finished = starts_on_diagonal ? first + left : 0;
        const Matrix<T> rows = A.row_range(finished, A.rows - finished);
        const blas::Product<T> product{T(-1),
                                       {rows.col_range(first, left)},
                                       {U.block(0, 0, left, right).transposed()},
                                       T(1),
                                       rows.col_range(first + left, right)};
        blas::multiply_serially(product, blas::depth_block_for(product));
    }
};

/// Step k's panel. With several bands, the top of lapack::getrf's recursion becomes tasks, so that its
/// products run on all of them at once. The arithmetic is the same either way.
template <class T>
struct Panel {
    static constexpr Index narrowest_split = 48;

    runtime::Executor& executor;
    const TileMatrix<T>& A;
    Index k;
    runtime::Tiles<Pivot> ipiv;
    runtime::Tiles<T> diagonal;
    std::atomic<Index>& info;

    void submit() const { submit(0, A(k, k).view.cols); }

    void submit(Index first, Index count) const
    {
        constexpr auto urgent = runtime::Priority::Urgent;
        const runtime::Tiles<T> column = A(Rows{k, A.mt()}, k);
        if (count < narrowest_split || column.handles.size() == 1) {
            executor.submit(urgent, FactorColumns{&info, k * A.nb(), first, count}, update(column),
                            update(ipiv), overwrite(diagonal));
            return;
        }
        const Halves halves{first, lapack::left_half(count), count - lapack::left_half(count)};
        submit(first, halves.left);
        executor.submit(urgent, SolveHalf{halves}, update(A(k, k)), overwrite(diagonal));
        A.for_each_band(k, [&](Rows i) {
            executor.submit(urgent, UpdateHalf{halves, i.first == k}, read(diagonal), update(A(i, k)));
        });
        submit(first + halves.left, halves.right);
    }
};

} // namespace morse::tile::lu
