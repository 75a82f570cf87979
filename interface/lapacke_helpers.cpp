// The transposed copies and NaN checks that all of LAPACKE uses. Like the reference's, they stay within
// leading dimensions that are too short, and do nothing if an option is illegal.
#include <bit>
#include <cstdint>
#include <optional>

#include "blas/matrix_copy.hpp"
#include "interface/lapacke.hpp"
#include "kernels/table.hpp"
#include "lapack/norms.hpp"

namespace morse::interface {
namespace {

/// Fewer elements than this do not repay a call of a kernel.
constexpr Index few_elements = 40;

template <class T>
using Stored = std::optional<Band<const T>>;

/// The array, read as if it were column-major.
template <class T>
Stored<T> general(int layout, Index m, Index n, const T* a, Index lda)
{
    const bool by_rows = layout == CblasRowMajor;
    const Matrix<const T> A = column_major(a, std::min(by_rows ? n : m, lda), by_rows ? m : n, lda);
    if (a == nullptr || (!by_rows && layout != CblasColMajor) || A.rows <= 0 || A.cols <= 0) {
        return std::nullopt;
    }
    return whole(A);
}

template <class T>
Stored<T> triangular(int layout, char uplo, char diag, Index n, const T* a, Index lda)
{
    const Stored<T> A = general(layout, n, n, a, lda);
    if (!A || !uplo_flag(&uplo).legal || !diag_flag(&diag).legal) {
        return std::nullopt;
    }
    return trapezoid(A->matrix, flipped_if(layout == CblasRowMajor, uplo_flag(&uplo).value),
                     diag_flag(&diag).value);
}

/// Halves a triangle until its blocks are whole or small.
template <class T>
void copy(const Band<const T>& A, const Matrix<T>& B)
{
    const Index rows = A.matrix.rows;
    const Index cols = A.matrix.cols;
    if (A.below <= -cols || A.above <= -rows) {
        return;
    }
    if (is_whole(A) && rows * cols >= few_elements) {
        blas::omatcopy(T(1), A.matrix, B);
    } else if (rows <= 16 && cols <= 16) {
        for (Index j = 0; j < cols; ++j) {
            const Vector<const T> column = stored_column(A, j);
            T* to = &B(first_row(A, j), j);
            for (Index i = 0; i < column.size; ++i) {
                to[i * B.row_stride] = column.data[i];
            }
        }
    } else if (rows > cols) {
        const Index top = round_up(rows / 2, 16);
        copy(block(A, 0, 0, top, cols), B.row_range(0, top));
        copy(block(A, top, 0, rows - top, cols), B.row_range(top, rows - top));
    } else {
        const Index left = round_up(cols / 2, 16);
        copy(block(A, 0, 0, rows, left), B.col_range(0, left));
        copy(block(A, 0, left, rows, cols - left), B.col_range(left, cols - left));
    }
}

template <class T>
void transpose(const Stored<T>& A, T* out, Index ldout)
{
    if (A && out != nullptr && ldout > 0) {
        const Index rows = A->matrix.rows;
        const Index cols = std::min(A->matrix.cols, ldout);
        copy(block(*A, 0, 0, rows, cols), column_major(out, cols, rows, ldout).transposed());
    }
}

/// By its bits, so that not even a signalling NaN raises a flag.
template <class R>
bool is_nan(R x)
{
    using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<Bits>(x) << 1U > std::bit_cast<Bits>(std::numeric_limits<R>::infinity()) << 1U;
}

template <class R>
bool has_nan(const R* x, Index count)
{
    if (count >= few_elements) {
        return is_nan(kernels::table<R>().norms.largest(whole(column_major(x, count, 1, count))));
    }
    bool found = false;
    for (Index i = 0; i < count; ++i) {
        found |= is_nan(x[i]);
    }
    return found;
}

template <class T>
bool has_nan(const Stored<T>& A)
{
    using R = Real<T>;
    if (!A) {
        return false;
    }
    const Matrix<const T>& M = A->matrix;
    const Matrix<const R> reals =
        column_major(reinterpret_cast<const R*>(M.data), M.rows * parts<T>, M.cols, M.col_stride * parts<T>);
    const Index count = reals.rows * reals.cols;
    if (is_whole(*A) && M.col_stride == M.rows && count < 16384) {
        return has_nan(reals.data, count);
    }
    if (count >= 2 * few_elements && (is_whole(*A) || !is_complex<T>)) {
        const Band<const R> band = is_whole(*A) ? whole(reals) : Band<const R>{reals, A->below, A->above};
        return is_nan(lapack::band_norm<R>(lapack::Norm::Largest, band, Diag::NonUnit, nullptr));
    }
    for (Index j = 0; j < M.cols; ++j) {
        const Vector<const T> column = stored_column(*A, j);
        if (has_nan(reinterpret_cast<const R*>(column.data), column.size * parts<T>)) {
            return true;
        }
    }
    return false;
}

} // namespace

#define MORSE_HELPERS(prefix, T)                                                                             \
    MORSE_ENTRY void MORSE_LAPACKE(prefix##ge_trans)(int layout, Int m, Int n, In<T> in, Int ldin,           \
                                                     Out<T> out, Int ldout)                                  \
    {                                                                                                        \
        transpose(general(layout, m, n, in, ldin), out, ldout);                                              \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_LAPACKE(prefix##tr_trans)(int layout, char uplo, char diag, Int n, In<T> in,      \
                                                     Int ldin, Out<T> out, Int ldout)                        \
    {                                                                                                        \
        transpose(triangular(layout, uplo, diag, n, in, ldin), out, ldout);                                  \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE(prefix##ge_nancheck)(int layout, Int m, Int n, In<T> a, Int lda)           \
    {                                                                                                        \
        return has_nan(general(layout, m, n, a, lda)) ? 1 : 0;                                               \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE(prefix##tr_nancheck)(int layout, char uplo, char diag, Int n, In<T> a,     \
                                                       Int lda)                                              \
    {                                                                                                        \
        return has_nan(triangular(layout, uplo, diag, n, a, lda)) ? 1 : 0;                                   \
    }
MORSE_FOR_ALL(MORSE_HELPERS, )

} // namespace morse::interface
