// trsm and trmm: halve the triangle, with a product between the halves, until a sliver fits the stack.
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "blas/slivers.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {
namespace {

constexpr Index sliver_bytes = 24 << 10;
constexpr Index largest_leaf = 128;

template <class T>
struct Triangular {
    using Action = typename RightTriangle<T>::Action;

    Action action;
    Uplo uplo;
    Diag diag;
    Index leaf_order;

    __attribute__((noinline)) void leaf(T alpha, const Matrix<const T>& A, const Matrix<T>& B) const
    {
        StackBuffer<T, largest_leaf> diagonal;
        StackBuffer<T, sliver_bytes / sizeof(T)> sliver;
        RightTriangle<T>(action, flipped(uplo), diag, A.transposed(), diagonal.data())
            .apply(alpha, B.transposed(), sliver.data(), 0);
    }

    // NOLINTNEXTLINE(misc-no-recursion)
    void recurse(T alpha, const Matrix<const T>& A, const Matrix<T>& B) const
    {
        const Index n = A.rows;
        if (n <= leaf_order) {
            leaf(alpha, A, B);
            return;
        }
        // The independent part needs nothing from the dependent one.
        const Index half = round_up(n / 2, leaf_order / 4);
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
void apply(typename RightTriangle<T>::Action action, Uplo uplo, Diag diag, T alpha, const Matrix<const T>& A,
           const Matrix<T>& B)
{
    if (B.empty()) {
        return;
    }
    if (alpha == T(0)) {
        scale(alpha, B);
        return;
    }
    if (B.cols == 1) {
        scale(alpha, B);
        (action == RightTriangle<T>::Action::Solve ? trsv<T> : trmv<T>)(uplo, diag, A, B.col(0));
        return;
    }
    const auto& kernel = kernels::table<T>().product;
    const Index fitting = sliver_bytes / Index{sizeof(T)} / kernel.tile_rows;
    const Triangular<T> triangular{action, uplo, diag, std::min(fitting, largest_leaf)};
    const auto order = static_cast<double>(A.rows);
    const int threads =
        runtime::threads_for(product_time<T>((order / 2 + 16) * order * static_cast<double>(B.cols)));
    // Columns are independent. When they are too few to share, the products use the threads instead.
    const bool shares_columns = threads > 1 && B.cols / threads >= std::min<Index>(A.rows / 16, 64);
    const Index pieces = shares_columns ? std::min<Index>(threads, ceil_div(B.cols, kernel.right_width)) : 1;
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = pieces == 1 ? runtime::Range{0, B.cols}
                                                : runtime::share(B.cols, kernel.right_width, pieces, piece);
        triangular.recurse(alpha, A, B.col_range(first, count));
    });
}

} // namespace

template <class T>
void trmm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B)
{
    apply(RightTriangle<T>::Action::Multiply, uplo, diag, alpha, A, B);
}

template <class T>
void trsm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B)
{
    apply(RightTriangle<T>::Action::Solve, uplo, diag, alpha, A, B);
}

MORSE_FOR_ALL_SCALARS(trmm);
MORSE_FOR_ALL_SCALARS(trsm);

} // namespace morse::blas
