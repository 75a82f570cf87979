// Solves with band factors: one column after another, or a pack of them at once.
#include "blas/level2.hpp"
#include "core/scratch.hpp"
#include "kernels/band.hpp"
#include "kernels/table.hpp"
#include "lapack/band.hpp"
#include "lapack/band_factor.hpp"
#include "lapack/solve_loops.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

template <class T>
constexpr int widest_unrolled = is_complex<T> ? 6 : 12;
template <class T>
constexpr Index longest_scalar_row = is_complex<T> ? 20 : 30;
constexpr int tallest_unrolled = 6;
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

template <class T>
void eliminate_transposed(const Band<const T> LU, const Pivot* ipiv, T* x)
{
    const Index n = LU.matrix.rows;
    for (Index j = n - 2; j >= 0; --j) {
        T sum = x[j];
        for (Index i = std::min(j + LU.above, n - 1); i > j; --i) {
            sum -= LU.matrix.value(j, i) * x[i];
        }
        x[j] = x[ipiv[j] - 1];
        x[ipiv[j] - 1] = sum;
    }
}

/// Solves with the interchanges and multipliers, which a transposed view has in its rows.
template <class T>
void eliminate(const ConstBand<T>& LU, const Pivot* ipiv, T* x)
{
    if (LU.by_rows ? LU.above > longest_scalar_row<T> : LU.below > tallest_unrolled) {
        kernels::table<T>().band->eliminate(LU, ipiv, x);
    } else if (LU.by_rows) {
        eliminate_transposed(LU, ipiv, x);
    } else {
        tiny::with_constant<tallest_unrolled>(LU.below,
                                              [&]<int KL>() { eliminate_unrolled<KL>(LU.matrix, ipiv, x); });
    }
}

/// Solves with one triangle of A. With `ipiv`, that holds LU's multipliers.
template <class T>
void solve_triangle(Uplo uplo, const ConstBand<T>& A, const Pivot* ipiv, const Matrix<T>& B)
{
    const bool is_lower = uplo == Uplo::Lower;
    const Index k = is_lower ? A.below : A.above;
    if (ipiv != nullptr && k == 0) {
        return;
    }
    if (k > 0 && B.cols > 1) {
        const auto& kernels = *kernels::table<T>().band;
        if (const Scratch<T> memory(kernels.solve_memory(std::min(k, B.rows))); memory) {
            kernels.solve({A.matrix, is_lower ? k : 0, is_lower ? 0 : k, A.by_rows}, ipiv, B, memory.data());
            return;
        }
    }
    for (Index c = 0; c < B.cols; ++c) {
        ipiv != nullptr ? eliminate(A, ipiv, &B(0, c)) : substitute(uplo, A, B.col(c));
    }
}

/// A few right-hand sides go one by one, and more in packs.
template <class T, class Body>
void for_each_pack(const Matrix<T>& B, Index diagonals, const Body& body)
{
    const Index most = B.cols > 4 ? kernels::table<T>().band->solve_width : 1;
    for_each_column_group(B, most, diagonals, body);
}

/// Solves with the lower triangle of L, and then with the upper one of U.
template <class T>
void solve(const ConstBand<T>& L, const Pivot* left_pivots, const ConstBand<T>& U, const Pivot* right_pivots,
           const Matrix<T>& B)
{
    for_each_pack(B, std::max(L.below, U.above), [&](const Matrix<T>& group) {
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
        for_each_pack(B, U.above,
                      [&](const Matrix<T>& group) { solve_triangle(Uplo::Upper, U, nullptr, group); });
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
