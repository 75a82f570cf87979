#include "lapack/factor.hpp"

#include "blas/level3.hpp"
#include "kernels/table.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

template <class T>
__attribute__((noinline)) Index potrf_by_halves(const Matrix<T>& A)
{
    const Index n = A.rows;
    const Index n1 = left_half(n);
    const Index n2 = n - n1;
    const Matrix<T> A11 = A.block(0, 0, n1, n1);
    const Matrix<T> A21 = A.block(n1, 0, n2, n1);
    const Matrix<T> A22 = A.block(n1, n1, n2, n2);

    if (const Index info = potrf(A11); info != 0) {
        return info;
    }
    blas::trsm(Uplo::Lower, Diag::NonUnit, T(1), A11.conjugated(), A21.transposed());
    blas::syrk(Symmetry::Hermitian, Uplo::Lower, T(-1), A21, T(1), A22);
    const Index info = potrf(A22);
    return info == 0 ? 0 : n1 + info;
}

template <class T>
__attribute__((noinline)) Index getrf_by_halves(const Matrix<T>& A, Pivot* ipiv)
{
    const Index m = A.rows;
    const Index n = A.cols;
    const Index n1 = m < n ? m : left_half(n);
    const Index n2 = n - n1;
    const Matrix<T> A12 = A.block(0, n1, n1, n2);
    const Matrix<T> A21 = A.block(n1, 0, m - n1, n1);
    const Matrix<T> A22 = A.block(n1, n1, m - n1, n2);

    const Index left_info = getrf(A.col_range(0, n1), ipiv);
    laswp(A.col_range(n1, n2), 0, {ipiv, n1, 1}, Direction::Forward);
    blas::trsm(Uplo::Lower, Diag::Unit, T(1), A.block(0, 0, n1, n1), A12);
    blas::gemm(T(-1), A21, A12, T(1), A22);
    const Index right_info = getrf(A22, ipiv + n1);

    const Index right_pivots = std::min(m, n) - n1;
    for (Index i = n1; i < n1 + right_pivots; ++i) {
        ipiv[i] += static_cast<Pivot>(n1);
    }
    laswp(A.col_range(0, n1), n1, {ipiv + n1, right_pivots, 1}, Direction::Forward);
    return left_info != 0 || right_info == 0 ? left_info : n1 + right_info;
}

} // namespace

template <class T>
Index potrf(const Matrix<T>& A)
{
    if (A.rows > kernels::cholesky_leaf_order) {
        return potrf_by_halves(A);
    }
    if (A.rows > tiny::largest_cholesky<T>) {
        return kernels::table<T>().factor.cholesky(A);
    }
    return A.empty() ? 0 : tiny::with_constant<tiny::largest_cholesky<T>>(A.rows, [&]<int N>() {
        return tiny::potrf<N>(A);
    });
}

template <class T>
Index getrf(const Matrix<T>& A, Pivot* ipiv)
{
    const Index m = A.rows;
    const Index n = A.cols;
    const auto in_registers = [&]<int N>() { return tiny::getrf<N>(A.data, A.col_stride, ipiv); };
    if (A.empty() ||
        (m == n && n <= tiny::largest_lu<T> && tiny::with_constant<tiny::largest_lu<T>>(n, in_registers))) {
        return 0;
    }
    const auto& leaves = kernels::table<T>().factor;
    if (n <= std::min(m, kernels::short_lu_width) && m <= leaves.short_lu_height &&
        leaves.short_lu(A, ipiv)) {
        return 0;
    }
    return n <= std::min(m, kernels::lu_leaf_width) ? leaves.lu(A, ipiv) : getrf_by_halves(A, ipiv);
}

MORSE_FOR_ALL_SCALARS(potrf);
MORSE_FOR_ALL_SCALARS(getrf);

} // namespace morse::lapack
