// The tile LU factorization with partial pivoting, right-looking.
#pragma once

#include <atomic>

#include "tile/lu_panel.hpp"

namespace morse::tile {

namespace lu {

struct PackPanel {
    static constexpr const char* name = "pack";

    template <class T>
    void operator()(const Matrix<const T>& A, const Matrix<T>& packed) const
    {
        pack_panel(A, packed.data, A.cols);
    }
};

/// Swaps the rows of a tile column, and makes its top tile part of U.
struct SolveRow {
    static constexpr const char* name = "laswp_trsm";
    Index top;

    template <class T>
    void operator()(const Matrix<const Pivot>& ipiv, const Matrix<const T>& L, const Matrix<T>& A,
                    const Matrix<T>& packed) const
    {
        const Index n = ipiv.rows;
        swap_rows(A, top, top, ipiv);
        solve_and_pack(Diag::Unit, L.block(0, 0, n, n).transposed(), A.row_range(0, n).transposed(),
                       packed.data, L.rows);
    }
};

struct Update {
    static constexpr const char* name = "gemm";
    Index nb;

    template <class T>
    void operator()(const Matrix<const T>& L, const Matrix<const T>& U, const Matrix<T>& A) const
    {
        subtract_product(L.data, U.data, false, A, {}, nb);
    }
};

struct SwapRows {
    static constexpr const char* name = "laswp";
    Index top;

    template <class T>
    void operator()(const Matrix<const Pivot>& ipiv, const Matrix<T>& A) const
    {
        swap_rows(A, top, top, ipiv);
    }
};

} // namespace lu

/// P A = L U. `ipiv` has a tile of pivots for each step, and U a packed tile for each tile column.
/// `info` starts at 0, and is LAPACK's once the tasks have run.
template <class T>
void submit_getrf(runtime::Executor& executor, const TileMatrix<T>& A, const TileMatrix<lapack::Pivot>& ipiv,
                  const PanelRing<T>& L, const TileMatrix<T>& U, std::atomic<Index>& info)
{
    using lu::Panel, lu::PackPanel, lu::SolveRow, lu::Update, lu::SwapRows;
    using runtime::Priority;
    const Index steps = ipiv.mt();
    for (Index k = 0; k < steps; ++k) {
        const Rows active{k, A.mt()};
        const Index top = k * A.nb();
        Panel<T>{executor, A, k, ipiv(k, 0), L.diagonal(k), info}.submit();
        if (k + 1 < A.nt()) {
            A.for_each_band(k + 1, [&](Rows i) {
                executor.submit(Priority::Urgent, PackPanel{}, read(A(i, k)), overwrite(L.panel(i, k)));
            });
        }
        for (Index j = k + 1; j < A.nt(); ++j) {
            const Priority priority = j == k + 1 ? Priority::Urgent : Priority::Normal;
            executor.submit(priority, SolveRow{top}, read(ipiv(k, 0)), read(L.diagonal(k)),
                            update(A(active, j)), overwrite(U(0, j)));
            A.for_each_band(k + 1, [&](Rows i) {
                executor.submit(priority, Update{A.nb()}, read(L.panel(i, k)), read(U(0, j)),
                                update(A(i, j)));
            });
        }
    }
    // L's columns take the later swaps last, each in one pass, unless that would name too many tiles.
    constexpr Index most_steps = runtime::Task::most_handles / 2;
    for (Index j = 0; j + 1 < steps; ++j) {
        for (Index k = j + 1; k < steps; k += most_steps) {
            executor.submit(Priority::Normal, SwapRows{k * A.nb()},
                            read(ipiv(Rows{k, std::min(steps, k + most_steps)}, 0)),
                            update(A(Rows{k, A.mt()}, j)));
        }
    }
}

} // namespace morse::tile
