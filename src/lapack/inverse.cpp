#include "lapack/inverse.hpp"

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "lapack/tiny.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

/// The blocks of an upper triangle, cut near its middle.
template <class T>
struct Halves {
    explicit Halves(const Matrix<T>& U) : Halves(U, round_up(U.rows / 2 - 7, 16)) {}
    Halves(const Matrix<T>& U, Index n1)
        : first(U.block(0, 0, n1, n1)), corner(U.block(0, n1, n1, U.rows - n1)),
          last(U.block(n1, n1, U.rows - n1, U.rows - n1))
    {
    }

    Matrix<T> first;
    Matrix<T> corner;
    Matrix<T> last;
};

/// The corner is multiplied by one half's inverse, but solved with the other half: to multiply by both
/// inverses would not be stable.
template <class T>
void invert(Uplo uplo, Diag diag, const Matrix<T>& A)
{
    if (A.rows <= kernels::inverse_leaf_order) {
        kernels::table<T>().inverse.trtri(uplo, diag, A);
        return;
    }
    const bool upper = uplo == Uplo::Upper;
    const Halves<T> halves(upper ? A : A.transposed());
    const Matrix<T> left = upper ? halves.first : halves.last.transposed();
    const Matrix<T> corner = upper ? halves.corner : halves.corner.transposed();
    const Matrix<T> right = upper ? halves.last : halves.first.transposed();
    invert(uplo, diag, left);
    blas::trmm(uplo, diag, T(-1), left, corner);
    blas::trsm(flipped(uplo), diag, T(1), right.transposed(), corner.transposed());
    invert(uplo, diag, right);
}

template <class T>
void times_adjoint(const Matrix<T>& U)
{
    if (U.rows <= kernels::inverse_leaf_order) {
        kernels::table<T>().inverse.lauum(U);
        return;
    }
    const Halves<T> halves(U);
    times_adjoint(halves.first);
    blas::syrk(Symmetry::Hermitian, Uplo::Upper, T(1), halves.corner, T(1), halves.first);
    blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), halves.last.conjugated(), halves.corner.transposed());
    times_adjoint(halves.last);
}

/// Moves what lies under the diagonal of `panel` to L, which has the same layout, and leaves zeros.
template <class T>
void move_lower(const Matrix<T>& panel, const Matrix<T>& L, bool by_rows)
{
    const Band<T> lower = trapezoid(panel, Uplo::Lower, Diag::Unit);
    const Band<T> stored = by_rows ? lower.transposed() : lower;
    blas::copy_band(T(1), stored, by_rows ? L.transposed() : L);
    kernels::table<T>().copy.set(T(0), stored);
}

/// Solves X L = Y, where A holds Y's upper triangle and L's lower one, by panels of `width` from the right.
template <class T>
void solve_by_panels(const Matrix<T>& A, T* memory, Index width)
{
    const Index n = A.rows;
    const bool by_rows = A.row_stride != 1;
    for (Index j = (n - 1) / width * width; j >= 0; j -= width) {
        const Index cols = std::min(width, n - j);
        const Index rest = n - j - cols;
        const Matrix<T> L = by_rows ? column_major(memory, cols, n - j, cols).transposed()
                                    : column_major(memory, n - j, cols, n);
        const Matrix<T> X = A.col_range(j, cols);
        move_lower(X.row_range(j, n - j), L, by_rows);
        blas::gemm(T(-1), A.col_range(j + cols, rest), L.row_range(cols, rest), T(1), X);
        blas::trsm(Uplo::Upper, Diag::Unit, T(1), L.row_range(0, cols).transposed(), X.transposed());
    }
}

template <class T>
void swap_columns_back(const Matrix<T>& A, const Pivot* ipiv)
{
    const Index n = A.rows;
    if (A.row_stride != 1) {
        laswp(A.transposed(), 0, {ipiv, n - 1, 1}, Direction::Backward);
        return;
    }
    const int threads = runtime::threads_for(blas::pass_time(A));
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(n, 16, threads, piece);
        for (Index j = n - 2; j >= 0 && count > 0; --j) {
            if (ipiv[j] != j + 1) {
                blas::swap(A.col(j).segment(first, count), A.col(ipiv[j] - 1).segment(first, count));
            }
        }
    });
}

/// It fixes the order of summation, so the caller's workspace has no say in it.
Index panel_width(Index n)
{
    return n <= 400 ? n : std::min<Index>(n / 240 * 24 + 24, 384);
}

template <class T>
__attribute__((noinline)) void getri_by_panels(const Matrix<T>& A, const Pivot* ipiv, const Vector<T>& work)
{
    invert(Uplo::Upper, Diag::NonUnit, A);
    const Index width = panel_width(A.rows);
    if (const Scratch<T> memory(A.rows * width); memory) {
        solve_by_panels(A, memory.data(), width);
    } else {
        solve_by_panels(A, work.data, std::min(width, work.size / A.rows));
    }
    swap_columns_back(A, ipiv);
}

} // namespace

template <class T>
Index trtri(Uplo uplo, Diag diag, const Matrix<T>& A)
{
    const Index info = diag == Diag::Unit ? 0 : first_zero_on_diagonal(A);
    if (info == 0) {
        invert(uplo, diag, A);
    }
    return info;
}

template <class T>
void lauum(Uplo uplo, const Matrix<T>& A)
{
    times_adjoint(uplo == Uplo::Upper ? A : A.transposed());
}

template <class T>
Index getri(const Matrix<T>& A, const Pivot* ipiv, const Vector<T>& work)
{
    const Index n = A.rows;
    if (const Index info = first_zero_on_diagonal(A); info != 0 || n == 0) {
        return info;
    }
    if (n <= tiny::largest_inverse<T>) {
        tiny::with_constant<tiny::largest_inverse<T>>(
            n, [&]<int N>() { tiny::getri<N>(A.data, A.row_stride, A.col_stride, ipiv); });
    } else if (n <= kernels::inverse_leaf_order) {
        kernels::table<T>().inverse.getri(A, ipiv);
    } else {
        getri_by_panels(A, ipiv, work);
    }
    return 0;
}

MORSE_FOR_ALL_SCALARS(trtri);
MORSE_FOR_ALL_SCALARS(lauum);
MORSE_FOR_ALL_SCALARS(getri);

} // namespace morse::lapack
