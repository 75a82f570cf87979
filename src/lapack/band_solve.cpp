// Solves with band factors: one column after another, or many at once by panels on level 3.
#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_factor.hpp"
#include "lapack/band_panel.hpp"
#include "lapack/solve_loops.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

template <class T>
constexpr int widest_unrolled = is_complex<T> ? 6 : 12;
constexpr int tallest_unrolled = 6;
constexpr Index panel_width = 16;
constexpr Index most_taken_along = 6;

/// Solves with K diagonals under the main one, keeping the latest unknowns in registers. Any strides will do.
/// Conjugating x before and after stands for conjugating L.
template <int K, class T>
void substitute_unrolled(const Matrix<const T> L, const Vector<T> x)
{
    T known[K] = {};
    for (Index i = 0; i < x.size; ++i) {
        const T* const diagonal = &L(i, i);
        T sum = conjugate_if(L.conj, x[i]);
        MORSE_UNROLL
        for (int d = K; d > 0; --d) {
            if (i >= d) [[likely]] {
                sum -= diagonal[-d * L.col_stride] * known[d - 1];
            }
            known[d - 1] = known[std::max(d - 2, 0)];
        }
        known[0] = quotient(sum, *diagonal);
        x[i] = conjugate_if(L.conj, known[0]);
    }
}

template <class T>
void substitute(Uplo uplo, const ConstBand<T>& A, const Vector<T>& x)
{
    const bool is_lower = uplo == Uplo::Lower;
    const Index k = is_lower ? A.below : A.above;
    if (k == 0 || k > widest_unrolled<T>) {
        blas::tbsv(uplo, Diag::NonUnit, A, x);
        return;
    }
    const Matrix<const T> L = is_lower ? A.matrix : A.matrix.rows_reversed().cols_reversed();
    tiny::with_constant<widest_unrolled<T>>(
        k, [&]<int K>() { substitute_unrolled<K>(L, is_lower ? x : x.reversed()); });
}

/// As BandKernels::eliminate. Only the addresses of loads depend on the pivots.
template <int KL, class T>
void eliminate_unrolled(const Matrix<const T> LU, const Pivot* ipiv, T* x)
{
    for (Index j = 0; j + 1 < LU.rows; ++j, ++x) {
        const T* const multipliers = LU.data + j + j * LU.col_stride;
        const Index p = ipiv[j] - 1 - j;
        const T u = x[p];
        MORSE_UNROLL
        for (int i = 1; i <= KL; ++i) {
            if (j + i < LU.rows) [[likely]] {
                x[i] = x[i & -Index{i != p}] - multipliers[i] * u;
            }
        }
        x[0] = u;
    }
}

/// Solves with the interchanges and multipliers, which a transposed view has in its rows.
template <class T>
void eliminate(const ConstBand<T>& LU, const Pivot* ipiv, const Vector<T>& x)
{
    if (!LU.by_rows) {
        LU.below > tallest_unrolled ? kernels::table<T>().band->eliminate(LU, ipiv, x.data)
                                    : tiny::with_constant<tallest_unrolled>(LU.below, [&]<int KL>() {
                                          eliminate_unrolled<KL>(LU.matrix, ipiv, x.data);
                                      });
        return;
    }
    for (Index j = x.size - 2; j >= 0; --j) {
        const Index count = std::min(LU.above, x.size - 1 - j);
        // The latest stores are too recent for a vector load.
        const Index near = count < 24 ? count : 8;
        T sum = x[j];
        if (near < count) {
            const Vector<const T> row = LU.matrix.row(j).segment(j + 1 + near, count - near);
            const Vector<const T> known = x.segment(j + 1 + near, count - near);
            T far;
            LU.matrix.conj ? blas::dotc(row, known, far) : blas::dot(row, known, far);
            sum -= far;
        }
        for (Index i = j + near; i > j; --i) {
            sum -= LU.matrix.value(j, i) * x[i];
        }
        x[j] = x[ipiv[j] - 1];
        x[ipiv[j] - 1] = sum;
    }
}

/// Solves with a panel of a lower triangle, or with the transpose of one. B has the panel's rows.
template <class T>
void solve_panel(const BandPanel<T>& L, bool transposed, Diag diag, const Matrix<T>& B)
{
    const Matrix<T> B1 = B.row_range(0, L.dense.cols);
    const Matrix<T> B2 = B.row_range(L.dense.cols, L.rest().rows);
    if (transposed) {
        blas::gemm(T(-1), L.rest().transposed(), B2, T(1), B1);
        blas::trsm(Uplo::Upper, diag, T(1), L.top().transposed(), B1);
    } else {
        blas::trsm(Uplo::Lower, diag, T(1), L.top(), B1);
        blas::gemm(T(-1), L.rest(), B1, T(1), B2);
    }
}

template <class T>
void solve_by_panels(const ConstBand<T>& L, bool transposed, const Pivot* ipiv, const Matrix<T>& B, T* memory)
{
    const Index n = B.rows;
    for_each_panel(n, panel_width, !transposed, [&](Index j, Index width) {
        const BandPanel<T> panel(L, j, j, std::min(width + L.below, n - j), width, memory);
        if (ipiv == nullptr) {
            solve_panel(panel, transposed, Diag::NonUnit, B.row_range(j, n - j));
            return;
        }
        panel.interchange(ipiv, Direction::Forward);
        if (!transposed) {
            laswp(B, j, {ipiv + j, width, 1}, Direction::Forward);
        }
        solve_panel(panel, transposed, Diag::Unit, B.row_range(j, n - j));
        if (transposed) {
            laswp(B, j, {ipiv + j, width, 1}, Direction::Backward);
        }
    });
}

/// Solves with one triangle of A. With `ipiv`, that holds LU's multipliers.
template <class T>
void solve_triangle(Uplo uplo, const ConstBand<T>& A, const Pivot* ipiv, const Matrix<T>& B)
{
    const bool transposed = uplo == Uplo::Upper;
    const Index k = transposed ? A.above : A.below;
    if (ipiv != nullptr && k == 0) {
        return;
    }
    if (B.cols >= (k > tallest_unrolled ? 3 : 6)) {
        if (const Scratch<T> memory((panel_width + std::min(k, B.rows)) * panel_width); memory) {
            const Band<const T> L{transposed ? A.matrix.transposed() : A.matrix, k, 0,
                                  A.by_rows != transposed};
            solve_by_panels(L, transposed, ipiv, B, memory.data());
            return;
        }
    }
    for (Index c = 0; c < B.cols; ++c) {
        ipiv != nullptr ? eliminate(A, ipiv, B.col(c)) : substitute(uplo, A, B.col(c));
    }
}

/// Solves with the lower triangle of L, and then with the upper one of U.
template <class T>
void solve(const ConstBand<T>& L, const Pivot* left_pivots, const ConstBand<T>& U, const Pivot* right_pivots,
           const Matrix<T>& B)
{
    for_each_column_group(B, 48, L.below + U.above, [&](const Matrix<T>& group) {
        solve_triangle(Uplo::Lower, L, left_pivots, group);
        solve_triangle(Uplo::Upper, U, right_pivots, group);
    });
}

/// Offers B to the factorization, and does what is left of the solve.
template <class T, class Factor, class Solve>
Index factor_and_solve(const ConstBand<T>& U, const Matrix<T>& B, const Factor& factor,
                       const Solve& solve_all)
{
    const bool is_offered = B.cols <= std::min(most_taken_along, U.above / 2);
    const Scratch<T> solved(is_offered ? B.rows * B.cols : 0);
    const bool is_given = is_offered && solved;
    const Factored result = factor(is_given ? kernels::Sides<T>{B, solved.data()} : kernels::Sides<T>{});
    if (result.info == 0 && is_given && result.has_solved) {
        for (Index c = 0; c < B.cols; ++c) {
            std::copy_n(solved.data() + c * B.rows, B.rows, &B(0, c));
        }
        solve_triangle(Uplo::Upper, U, nullptr, B);
    } else if (result.info == 0) {
        solve_all();
    }
    return result.info;
}

} // namespace

template <class T>
void pbtrs(const ConstBand<T>& L, const Matrix<T>& B)
{
    solve(L, nullptr, L.adjoint(), nullptr, B);
}

template <class T>
void gbtrs(const ConstBand<T>& LU, const Pivot* ipiv, const Matrix<T>& B)
{
    solve(LU, LU.by_rows ? nullptr : ipiv, LU, LU.by_rows ? ipiv : nullptr, B);
}

template <class T>
Index pbsv(const Band<T>& A, const Matrix<T>& B)
{
    const Band<const T> L = is_complex<T> && A.by_rows ? A.conjugated() : A;
    return factor_and_solve(
        L.adjoint(), B, [&](const kernels::Sides<T>& sides) { return factor_definite_band(A, sides); },
        [&] { pbtrs(L, B); });
}

template <class T>
Index gbsv(const Band<T>& A, Pivot* ipiv, const Matrix<T>& B)
{
    return factor_and_solve(
        A, B, [&](const kernels::Sides<T>& sides) { return factor_general_band(A, ipiv, sides); },
        [&] { gbtrs(A, ipiv, B); });
}

MORSE_FOR_ALL_SCALARS(pbsv);
MORSE_FOR_ALL_SCALARS(gbsv);
MORSE_FOR_ALL_SCALARS(pbtrs);
MORSE_FOR_ALL_SCALARS(gbtrs);

} // namespace morse::lapack
