// The tasks of a QR step that is cut into slices of rows, so that none is as long as a tile column.
#pragma once

#include "tile/tall_qr.hpp"
#include "tile/tile_matrix.hpp"

namespace morse::tile::qr {

struct ReduceSlice {
    static constexpr const char* name = "geqrt_slice";

    template <class T>
    void operator()(const Matrix<T>& slice, const Matrix<T>& R, const Matrix<T>& work) const
    {
        reduce_slice(slice, R.col_range(0, slice.cols), work.data);
    }
};

/// The stack's first tile starts as a copy of the diagonal tile, and ends as the panel's triangular factor.
struct FactorStack {
    static constexpr const char* name = "geqrt_stack";

    template <class T>
    void operator()(const Matrix<T>& diagonal, const Matrix<T>& tiles, const Matrix<T>& tau,
                    const Matrix<T>& work) const
    {
        const Matrix<T> stack = tiles.col_range(0, diagonal.cols);
        const Matrix<T> top = stack.row_range(0, diagonal.rows);
        const Block<T> block(stack.rows, stack.cols, work.data);
        blas::omatcopy(T(1), diagonal, top);
        block.factor(stack, tau.data);
        block.store(block.R, stack);
        blas::omatcopy(T(1), top, diagonal);
        blas::omatcopy(T(1), block.F, top.row_range(0, stack.cols));
    }
};

struct ExpandSlice {
    static constexpr const char* name = "orgqr_slice";

    template <class T>
    void operator()(const Matrix<const T>& X, const Matrix<T>& slice, const Matrix<T>& work) const
    {
        const Index k = slice.cols;
        expand_block<T>(slice, slice.row_range(0, k), X.block(0, 0, k, k), work.data);
    }
};

struct PackPanel {
    static constexpr const char* name = "pack";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& F, const Matrix<T>& work,
                    const Matrix<T>& packed) const
    {
        lapack::pack_stored_block(V, F.adjoint(), work.data, packed.data);
    }
};

struct ProjectSlice {
    static constexpr const char* name = "larfb_project";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& C, const Matrix<T>& W) const
    {
        blas::gemm(T(1), V.adjoint(), C, T(0), W.col_range(0, C.cols));
    }
};

/// Updates the top tile C, and leaves in the first tile of `sums` what the slices' vectors multiply.
struct CombineSlices {
    static constexpr const char* name = "larfb_combine";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& F, const Matrix<T>& sums,
                    const Matrix<T>& C) const
    {
        const Index k = C.rows;
        const Matrix<T> W = sums.block(0, 0, k, C.cols);
        blas::omatcopy(T(1), C, W);
        blas::trmm(Uplo::Upper, Diag::Unit, T(1), V.adjoint(), W);
        for (Index i = k; i < sums.rows; i += k) {
            for (Index j = 0; j < C.cols; ++j) {
                blas::axpy(T(1), sums.col(j).segment(i, k), W.col(j));
            }
        }
        blas::trmm(Uplo::Lower, Diag::NonUnit, T(1), F.adjoint(), W);
        const Matrix<T> VW = sums.block(k, 0, k, C.cols);
        blas::omatcopy(T(1), W, VW);
        blas::trmm(Uplo::Lower, Diag::Unit, T(1), V, VW);
        blas::add_to(T(1), C, {}, [&](Index i, Index j) { return -VW(i, j); });
    }
};

struct UpdateSlice {
    static constexpr const char* name = "larfb_slice";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& W, const Matrix<T>& C) const
    {
        blas::gemm(T(-1), V, W.col_range(0, C.cols), T(1), C);
    }
};

/// Step k, by the method of factor_by_slices. A slice is a band's part of the rows below the diagonal tile.
template <class T>
struct SlicedStep {
    static constexpr Index fewest_slices = 4;

    /// A ragged last tile row joins the slice above it.
    static Index slice_count(const TileMatrix<T>& A) { return ceil_div(A.rows() / A.nb(), A.band()); }

    runtime::Executor& executor;
    const TileMatrix<T>& A;
    Index k;
    /// A square tile more than there are slices, in each tile column. Slice s has tile s + 1.
    const TileMatrix<T>& stacks;
    const TileMatrix<T>& sums;

    Index first() const { return (k + 1) / A.band(); }
    bool has_enough_slices() const { return slice_count(A) - first() >= fewest_slices; }

    /// Each tile of `work` holds a Block of a slice, and all of them one of the stack.
    void submit_panel(const runtime::Tiles<T>& tau, const TileMatrix<T>& work) const
    {
        constexpr auto urgent = runtime::Priority::Urgent;
        const Index slot = k % stacks.nt();
        for_each_slice([&](Index s, Rows rows) {
            executor.submit(urgent, ReduceSlice{}, update(A(rows, k)), overwrite(stacks(s + 1, slot)),
                            overwrite(work(s % work.mt(), 0)));
        });
        executor.submit(urgent, FactorStack{}, update(A(k, k)),
                        update(stacks(Rows{first(), stacks.mt()}, slot)), overwrite(tau),
                        overwrite(work(Rows{0, work.mt()}, 0)));
        for_each_slice([&](Index s, Rows rows) {
            executor.submit(urgent, ExpandSlice{}, read(stacks(s + 1, slot)), update(A(rows, k)),
                            overwrite(work(s % work.mt(), 0)));
        });
    }

    void submit_packing(const runtime::Tiles<T>& work, const runtime::Tiles<T>& packed) const
    {
        executor.submit(runtime::Priority::Urgent, PackPanel{}, read(A(Rows{k, A.mt()}, k)), read(factor()),
                        overwrite(work), overwrite(packed));
    }

    void submit_update(runtime::Priority priority, Index j) const
    {
        const Index slot = j % sums.nt();
        for_each_slice([&](Index s, Rows rows) {
            executor.submit(priority, ProjectSlice{}, read(A(rows, k)), read(A(rows, j)),
                            overwrite(sums(s + 1, slot)));
        });
        executor.submit(priority, CombineSlices{}, read(A(k, k)), read(factor()),
                        update(sums(Rows{first(), sums.mt()}, slot)), update(A(k, j)));
        for_each_slice([&](Index /*s*/, Rows rows) {
            executor.submit(priority, UpdateSlice{}, read(A(rows, k)), read(sums(first(), slot)),
                            update(A(rows, j)));
        });
    }

    runtime::Tiles<T> factor() const { return stacks(first(), k % stacks.nt()); }

    template <class Visit>
    void for_each_slice(const Visit& visit) const
    {
        const Index end = slice_count(A);
        for (Index s = first(); s < end; ++s) {
            visit(s, Rows{std::max(k + 1, s * A.band()), s + 1 < end ? (s + 1) * A.band() : A.mt()});
        }
    }
};

} // namespace morse::tile::qr
