// gbtrf: by unrolled columns, in a window that fits the cache, or by panels on level 3.
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_panel.hpp"
#include "lapack/factor.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

constexpr int tallest_unrolled = 6;
constexpr Index largest_window = 1 << 20; ///< In bytes.
constexpr Index panel_width = 48;

/// Zeroes the room for fill-in in some columns.
template <class T>
void clear_fill(const Band<T>& A, Index first, Index end)
{
    for (Index j = first; j < std::min(end, A.matrix.cols); ++j) {
        const Index rows = std::min(A.matrix.rows, j - A.above + A.below);
        for (Index i = std::max<Index>(0, j - A.above); i < rows; ++i) {
            A.matrix(i, j) = 0;
        }
    }
}

/// One step, at any pivot and any edge. Returns whether the pivot is not zero.
template <class T>
bool eliminate_column(const Band<T>& band, Index j, Pivot* ipiv)
{
    const Matrix<T>& A = band.matrix;
    const Index end = std::min(A.rows, j + band.below + 1);
    clear_fill(band, j + band.above, j + band.above + 1);
    Index p = j;
    for (Index i = j + 1; i < end; ++i) {
        p = std::isgreater(abs1(A(i, j)), abs1(A(p, j))) ? i : p;
    }
    ipiv[j] = static_cast<Pivot>(p + 1);
    if (A(p, j) == T(0)) {
        return false;
    }
    std::swap(A(j, j), A(p, j));
    for (Index i = j + 1; i < end; ++i) {
        A(i, j) = divide(A(i, j), A(j, j));
    }
    for (Index l = j + 1; end > j + 1 && l < std::min(A.cols, j + band.above + 1); ++l) {
        std::swap(A(j, l), A(p, l));
        const T u = A(j, l);
        for (Index i = j + 1; i < end; ++i) {
            A(i, l) -= A(i, j) * u;
        }
    }
    return true;
}

/// Takes steps from column j until a pivot needs care or the rows end, and returns where. The pivot moves
/// only the addresses of loads: no branch depends on it, and no load has to guess whether a store hits it.
template <int KL, class T>
Index eliminate_unrolled(const Band<T> A, Index j, Pivot* ipiv)
{
    const Index ld = A.matrix.col_stride;
    for (const Index end = std::min(A.matrix.rows - KL, A.matrix.cols); j < end; ++j) {
        T* a = A.matrix.data + j + j * ld;
        Index p = 0;
        Real<T> largest = abs1(a[0]);
        MORSE_UNROLL
        for (int i = 1; i <= KL; ++i) {
            p = std::max(p, i & -Index{abs1(a[i]) > largest});
            largest = std::max(largest, abs1(a[i]));
        }
        const T pivot = a[p];
        if (!has_safe_reciprocal(pivot)) [[unlikely]] {
            break;
        }
        ipiv[j] = static_cast<Pivot>(j + p + 1);
        const T scale = reciprocal(pivot);
        const Index width = std::min(A.above, A.matrix.cols - 1 - j);
        Index source[KL];
        T multipliers[KL];
        MORSE_UNROLL
        for (int i = 0; i < KL; ++i) {
            source[i] = (i + 1) & -Index{i + 1 != p};
            a[i + 1] = multipliers[i] = a[source[i]] * scale;
        }
        a[0] = pivot;
        if (width == A.above) {
            std::fill_n(a + width * ld, KL, T(0));
        }
        for (Index l = 0; l < width; ++l) {
            a += ld;
            const T u = a[p];
            T updated[KL];
            MORSE_UNROLL
            for (int i = 0; i < KL; ++i) {
                updated[i] = a[source[i]] - multipliers[i] * u;
            }
            a[0] = u;
            MORSE_UNROLL
            for (int i = 0; i < KL; ++i) {
                a[i + 1] = updated[i];
            }
        }
    }
    return j;
}

/// It needs no memory.
template <class T>
Index factor_by_columns(const Band<T>& A, Pivot* ipiv)
{
    const Index steps = std::min(A.matrix.rows, A.matrix.cols);
    Index info = 0;
    clear_fill(A, 0, A.above);
    for (Index j = 0; j < steps; ++j) {
        if (A.below > 0 && A.below <= tallest_unrolled) {
            j = tiny::with_constant<tallest_unrolled>(
                A.below, [&]<int KL>() { return eliminate_unrolled<KL>(A, j, ipiv); });
        }
        if (j < steps && !eliminate_column(A, j, ipiv) && info == 0) {
            info = j + 1;
        }
    }
    return info;
}

/// `memory` holds a panel of columns and one of rows.
template <class T>
Index factor_by_panels(const Band<T>& A, Pivot* ipiv, T* memory)
{
    const Index m = A.matrix.rows;
    const Index n = A.matrix.cols;
    Index info = 0;
    Index reach = 0; // The columns from here on are zero in all pivot rows so far.
    clear_fill(A, 0, A.above);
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
        L.interchange(ipiv, Direction::Backward);
        L.copy_to(A);
    }
    return info;
}

} // namespace

template <class T>
Index gbtrf(const Band<T>& A, Pivot* ipiv)
{
    const Index kl = A.below;
    if (A.matrix.empty()) {
        return 0;
    }
    if (kl <= 1 || (kl <= tallest_unrolled && kl * A.above * parts<T> <= 72)) {
        return factor_by_columns(A, ipiv);
    }
    const auto& window = *kernels::table<T>().band;
    if (const Index size = window.lu_memory(kl, A.above - kl);
        size <= largest_window / Index{sizeof(T)} && !exceeds_forced_tile(kl)) {
        const Scratch<T> memory(size);
        return memory ? window.lu(A, ipiv, memory.data()) : factor_by_columns(A, ipiv);
    }
    const Scratch<T> memory((panel_width + kl + A.above) * panel_width);
    return memory ? factor_by_panels(A, ipiv, memory.data()) : factor_by_columns(A, ipiv);
}

MORSE_FOR_ALL_SCALARS(gbtrf);

} // namespace morse::lapack
