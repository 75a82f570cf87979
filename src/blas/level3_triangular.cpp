// trsm and trmm: halve the triangle, with a product between the halves, until a sliver fits the stack.
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {
namespace {

using kernels::Action;

template <class T>
struct Triangular {
    Action action;
    Uplo uplo;
    Diag diag;
    bool few_columns;

    MORSE_INLINE void leaf(T alpha, const Matrix<const T>& A, const Matrix<T>& B) const
    {
        kernels::table<T>().triangular.apply(
            {action, flipped(uplo), diag, alpha, A.transposed(), B.transposed()});
    }

    // NOLINTNEXTLINE(misc-no-recursion)
    void recurse(T alpha, const Matrix<const T>& A, const Matrix<T>& B) const
    {
        const Index n = A.rows;
        // A few columns leave a leaf's vectors mostly empty, but not a product's.
        const Index leaf_order = std::min(kernels::table<T>().triangular.largest_order, few_columns ? 32 : n);
        if (n <= leaf_order) {
            leaf(alpha, A, B);
            return;
        }
        // The independent part needs nothing from the dependent one.
        const Index half = round_up(n / 2, 16);
        const runtime::Range top{0, half};
        const runtime::Range bottom{half, n - half};
        const auto [i, independent] = uplo == Uplo::Lower ? top : bottom;
        const auto [d, dependent] = uplo == Uplo::Lower ? bottom : top;
        const Matrix<T> Bi = B.row_range(i, independent);
        const Matrix<T> Bd = B.row_range(d, dependent);
        const Matrix<const T> coupling = A.block(d, i, dependent, independent);
        if (action == Action::Solve) {
            recurse(alpha, A.block(i, i, independent, independent), Bi);
            multiply<T>({T(-1), {coupling}, {Bi.transposed()}, alpha, Bd});
            recurse(T(1), A.block(d, d, dependent, dependent), Bd);
        } else {
            recurse(alpha, A.block(d, d, dependent, dependent), Bd);
            multiply<T>({alpha, {coupling}, {Bi.transposed()}, T(1), Bd});
            recurse(alpha, A.block(i, i, independent, independent), Bi);
        }
    }
};

template <class T>
void apply_on_threads(const Triangular<T>& triangular, double time, T alpha, const Matrix<const T>& A,
                      const Matrix<T>& B)
{
    // Columns are independent. When they are too few to share, the products use the threads instead.
    // Sharing must not make a large product narrow, which would change its rounding.
    const int threads = runtime::threads_for(time);
    const Index unit = kernels::table<T>().product.right_width;
    const Index least_cols = A.rows * A.rows >= 2 * streamed_elements ? 2 * narrow_size : A.rows / 16;
    if (threads == 1 || B.cols / threads < least_cols) {
        triangular.recurse(alpha, A, B);
        return;
    }
    const Index pieces = std::min<Index>(threads, ceil_div(B.cols, unit));
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(B.cols, unit, pieces, piece);
        triangular.recurse(alpha, A, B.col_range(first, count));
    });
}

template <class T>
MORSE_INLINE void apply(Action action, Uplo uplo, Diag diag, T alpha, const Matrix<const T>& A,
                        const Matrix<T>& B)
{
    if (B.empty()) {
        return;
    }
    // To read a cached triangle twice is quicker than to pack it.
    const bool is_pair = B.cols == 2 && action == Action::Multiply && A.rows > 256 && A.rows <= 1024;
    if (alpha == T(0) || B.cols == 1 || is_pair) {
        scale(alpha, B);
        for (Index j = 0; j < B.cols && alpha != T(0); ++j) {
            (action == Action::Solve ? trsv<T> : trmv<T>)(uplo, diag, A, B.col(j));
        }
        return;
    }
    const Triangular<T> triangular{action, uplo, diag, B.cols <= 4};
    if (A.rows <= 32 && B.cols <= 64) {
        triangular.leaf(alpha, A, B);
        return;
    }
    const auto order = static_cast<double>(A.rows);
    apply_on_threads(triangular, product_time<T>((order / 2 + 16) * order * static_cast<double>(B.cols)),
                     alpha, A, B);
}

} // namespace

template <class T>
void trmm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B)
{
    apply(Action::Multiply, uplo, diag, alpha, A, B);
}

template <class T>
void trsm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B)
{
    apply(Action::Solve, uplo, diag, alpha, A, B);
}

MORSE_FOR_ALL_SCALARS(trmm);
MORSE_FOR_ALL_SCALARS(trsm);

} // namespace morse::blas
