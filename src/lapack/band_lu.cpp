// gbtrf: in a ring of a few packs, in a window that fits the cache, or by panels on level 3.
#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_factor.hpp"
#include "lapack/band_panel.hpp"
#include "lapack/factor.hpp"
#include "runtime/team.hpp"

namespace morse::lapack {
namespace {

constexpr Index largest_window = 4 << 20; ///< In bytes.
constexpr Index panel_width = 48;

/// Zeroes the room for fill-in in some columns.
template <class T>
void clear_fill(const Band<T>& A, Index first, Index end)
{
    for (Index j = first; j < std::min(end, A.matrix.cols); ++j) {
        const Index top = std::max<Index>(0, j - A.above);
        std::fill_n(A.matrix.col(j).data + top, std::min(A.matrix.rows, j - A.above + A.below) - top, T(0));
    }
}

/// How far a factorization has come.
struct Progress {
    Index column = 0;
    Index reach = 0; ///< The columns from here on are zero in all pivot rows so far.
    Index info = 0;
};

/// Takes single steps while the rows of U are at most so long, on the right-hand sides X too. It needs no
/// memory.
template <class T>
Progress factor_by_columns(const Band<T>& band, Pivot* ipiv, const Matrix<T>& X, Index longest)
{
    Progress at;
    const runtime::OneThread alone;
    const Matrix<T>& A = band.matrix;
    for (Index& j = at.column; j < std::min(A.rows, A.cols) && at.reach - j <= longest; ++j) {
        clear_fill(band, j == 0 ? 0 : j + band.above, j + band.above + 1);
        const Vector<T> column = A.col(j).segment(j, std::min(A.rows - j, band.below + 1));
        const Index p = j + blas::iamax<T>(column);
        const T pivot = A(p, j);
        ipiv[j] = static_cast<Pivot>(p + 1);
        if (pivot == T(0)) {
            at.info = at.info == 0 ? j + 1 : at.info;
            continue;
        }
        at.reach = std::clamp(p + band.above - band.below + 1, at.reach, A.cols);
        for (Index l = j; p != j && l < at.reach; ++l) {
            std::swap(A(j, l), A(p, l));
        }
        const Vector<T> multipliers = column.segment(1, column.size - 1);
        if (has_safe_reciprocal(pivot)) {
            blas::scal(reciprocal(pivot), multipliers);
        } else {
            std::for_each_n(multipliers.data, multipliers.size, [=](T& x) { x = divide(x, pivot); });
        }
        const Matrix<T> trailing = A.block(j + 1, j + 1, multipliers.size, at.reach - j - 1);
        blas::ger(T(-1), multipliers, A.row(j).segment(j + 1, trailing.cols), trailing);
        for (Index c = 0; c < X.cols; ++c) {
            std::swap(X(j, c), X(p, c));
            blas::axpy<T>(-X(j, c), multipliers, X.col(c).segment(j + 1, multipliers.size));
        }
    }
    return at;
}

/// As BandKernels::lu. `memory` holds a panel of columns and one of rows.
template <class T>
Index factor_by_panels(const Band<T>& A, Index reach, Pivot* ipiv, T* memory)
{
    const Index m = A.matrix.rows;
    const Index n = A.matrix.cols;
    Index info = 0;
    clear_fill(A, reach, A.above);
    for (Index j = 0; j < std::min(m, n); j += panel_width) {
        const Index width = std::min(panel_width, std::min(m, n) - j);
        const Index next = j + width;
        const Index below = std::min(A.below, m - next);
        clear_fill(A, j + A.above, next + A.above);
        const BandPanel<T> L(A, j, j, width + below, width, memory);
        const Index singular = getrf(L.dense, ipiv + j);
        info = info == 0 && singular != 0 ? j + singular : info;
        for (Index c = j; c < next; ++c) {
            // Only a NaN can draw a pivot from outside the band.
            ipiv[c] = static_cast<Pivot>(std::min(ipiv[c] + j, c + A.below + 1));
            reach = std::clamp(ipiv[c] + A.above - A.below, reach, n);
        }

        const BandPanel<T> U(A, j, next, width, reach - next, memory + (width + below) * width);
        const Matrix<T> trailing = A.matrix.block(next, next, below, reach - next);
        for (Index l = 0; l < trailing.cols; ++l) {
            for (Index c = 0; c < width; ++c) {
                const Index p = ipiv[j + c] - 1;
                std::swap(U.dense(c, l), *(p < next ? &U.dense(p - j, l) : &trailing(p - next, l)));
            }
        }
        blas::trsm(Uplo::Lower, Diag::Unit, T(1), L.top(), U.dense);
        blas::gemm(T(-1), L.rest(), U.dense, T(1), trailing);
        U.copy_to(A);
        L.undo_interchanges(ipiv);
        L.copy_to(A);
    }
    return info;
}

} // namespace

template <class T>
Factored factor_general_band(const Band<T>& A, Pivot* ipiv, const kernels::Sides<T>& sides)
{
    const Index kl = A.below;
    if (A.matrix.empty()) {
        return {0};
    }
    const auto& kernels = *kernels::table<T>().band;
    const Index ku = A.above - kl;
    const Index window = kernels.lu_memory(kl, ku);
    const bool by_panels = window > largest_window / Index{sizeof(T)} || exceeds_forced_tile(kl);
    const bool by_ring = !by_panels && kl <= kernels.widest_ring;
    const Scratch<T> memory(by_panels ? (panel_width + kl + A.above) * panel_width
                            : by_ring ? (A.above + 1 + sides.given.cols) * kernels.ring_height(kl)
                                      : window);
    if (kl == 0 || !memory) {
        return {factor_by_columns(A, ipiv, Matrix<T>{}, A.matrix.cols).info};
    }
    if (by_ring) {
        return {kernels.ring_lu(A, ipiv, sides, memory.data()), true};
    }

    const Matrix<T> X =
        column_major(sides.solved, sides.given.rows, by_panels ? 0 : sides.given.cols, sides.given.rows);
    for (Index c = 0; c < X.cols; ++c) {
        std::copy_n(&sides.given(0, c), X.rows, &X(0, c));
    }
    // Blocks do not repay their copies while U is narrow, and it stays so unless pivots come from far down.
    const Index longest = std::min<Index>(24, kl / 4);
    const Progress start = ku < longest ? factor_by_columns(A, ipiv, X, longest) : Progress{};
    const Index j = start.column;
    const Band<T> rest{A.matrix.block(j, j, A.matrix.rows - j, A.matrix.cols - j), kl, A.above, false};
    if (rest.matrix.empty()) {
        return {start.info, X.cols > 0};
    }
    const Index filled = std::max<Index>(start.reach - j, 0);
    const Matrix<T> rest_of_X = X.cols > 0 ? X.row_range(j, X.rows - j) : X;
    const Index later =
        by_panels ? factor_by_panels(rest, filled, ipiv + j, memory.data())
                  : with_threads_for_window<T>(
                        rest.matrix.cols, kl * (kl / 2 + ku), 90, [&](const kernels::Sharing& sharing) {
                            return kernels.lu(rest, filled, ipiv + j, rest_of_X, sharing, memory.data());
                        });
    for (Index i = j; j > 0 && i < std::min(A.matrix.rows, A.matrix.cols); ++i) {
        ipiv[i] += static_cast<Pivot>(j);
    }
    return {start.info == 0 && later != 0 ? j + later : start.info, X.cols > 0};
}

template <class T>
Index gbtrf(const Band<T>& A, Pivot* ipiv)
{
    return factor_general_band(A, ipiv, {}).info;
}

MORSE_FOR_ALL_SCALARS(factor_general_band);
MORSE_FOR_ALL_SCALARS(gbtrf);

} // namespace morse::lapack
