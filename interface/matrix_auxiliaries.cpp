// LAPACK's copies, scalings and norms. Only lascl checks its arguments, as in the reference.
#include "blas/matrix_copy.hpp"
#include "interface/call.hpp"
#include "lapack/norms.hpp"
#include "lapack/scaling.hpp"

namespace morse::interface {
namespace {

using lapack::Norm;

/// Any letter but 'U' and 'L' means the whole matrix.
template <class T>
Band<T> named_part(Flag<Uplo> uplo, const Matrix<T>& A)
{
    return uplo.legal ? trapezoid(A, uplo.value) : whole(A);
}

template <class T>
void lacpy(Flag<Uplo> uplo, Index m, Index n, const T* a, Index lda, T* b, Index ldb)
{
    if (m > 0 && n > 0) {
        blas::copy_band(T(1), named_part(uplo, column_major(a, m, n, lda)), column_major(b, m, n, ldb));
    }
}

template <class T>
void laset(Flag<Uplo> uplo, Index m, Index n, T alpha, T beta, T* a, Index lda)
{
    if (m > 0 && n > 0) {
        blas::set_band(alpha, beta, named_part(uplo, column_major(a, m, n, lda)));
    }
}

/// The elements that lascl's `type` names. 'Z' is gbtrf's band, under kl rows of room.
template <class T>
Band<T> typed_part(char type, Index kl, Index ku, Index m, Index n, T* a, Index lda)
{
    const Matrix<T> A = column_major(a, m, n, lda);
    switch (type) {
    case 'L':
        return trapezoid(A, Uplo::Lower);
    case 'U':
        return trapezoid(A, Uplo::Upper);
    case 'H':
        return {A, 1, n};
    case 'B':
        return column_major_band(a, m, n, kl, 0, lda);
    case 'Q':
        return column_major_band(a, m, n, 0, ku, lda);
    case 'Z':
        return column_major_band(a + kl, m, n, kl, ku, lda);
    default:
        return whole(A);
    }
}

template <class T>
void lascl(const Call& call, char type, Index kl, Index ku, Real<T> from, Real<T> to, Index m, Index n, T* a,
           Index lda)
{
    const bool is_full = type == 'G' || type == 'L' || type == 'U' || type == 'H';
    const bool is_symmetric_band = type == 'B' || type == 'Q';
    const Index band_rows = is_symmetric_band ? kl + 1 : 2 * kl + ku + 1;
    const auto is_width = [](Index width, Index size) {
        return width >= 0 && width < std::max<Index>(size, 1);
    };
    if (call.accepts(Arg{1, is_full || is_symmetric_band || type == 'Z'},
                     Arg{4, from != 0 && !std::isnan(from)}, Arg{5, !std::isnan(to)}, Arg{6, m >= 0},
                     Arg{7, n >= 0 && (!is_symmetric_band || n == m)}, Arg{2, is_full || is_width(kl, m)},
                     Arg{3, is_full || (is_width(ku, n) && (!is_symmetric_band || kl == ku))},
                     Arg{9, is_full ? call.fits(lda, m, n) : lda >= band_rows}) &&
        m > 0 && n > 0) {
        lapack::lascl(from, to, typed_part(type, kl, ku, m, n, a, lda));
    }
}

Flag<Norm> norm_flag(const char* flag)
{
    switch (capital(*flag)) {
    case 'M':
        return {Norm::Largest, true};
    case '1':
    case 'O':
        return {Norm::One, true};
    case 'I':
        return {Norm::Infinity, true};
    default:
        return {Norm::Frobenius, is(flag, 'F') || is(flag, 'E')};
    }
}

/// The reference's trsyl3 passes as `work` an allocation of its own, which it has not checked.
template <class T>
[[gnu::noinline]] Real<T> infinity_norm_without_work(const Matrix<const T>& A)
{
    constexpr Index most_rows = 256;
    Real<T> sums[most_rows];
    Real<T> largest = 0;
    for (Index i = 0; i < A.rows && !std::isnan(largest); i += most_rows) {
        const Matrix<const T> rows = A.row_range(i, std::min(most_rows, A.rows - i));
        const Real<T> norm = lapack::band_norm(Norm::Infinity, whole(rows), Diag::NonUnit, sums);
        largest = std::isless(norm, largest) ? largest : norm;
    }
    return largest;
}

template <class T>
Real<T> lange(Flag<Norm> norm, Index m, Index n, const T* a, Index lda, Real<T>* work)
{
    if (!norm.legal || m <= 0 || n <= 0) {
        return 0;
    }
    if (work == nullptr && norm.value == Norm::Infinity) {
        return infinity_norm_without_work(column_major(a, m, n, lda));
    }
    return lapack::band_norm(norm.value, whole(column_major(a, m, n, lda)), Diag::NonUnit, work);
}

template <class T>
Real<T> lantr(Flag<Norm> norm, Uplo uplo, Diag diag, Index m, Index n, const T* a, Index lda, Real<T>* work)
{
    if (!norm.legal || m <= 0 || n <= 0) {
        return 0;
    }
    return lapack::band_norm(norm.value, trapezoid(column_major(a, m, n, lda), uplo, diag), diag, work);
}

template <class T>
Real<T> lansy(Symmetry symmetry, Flag<Norm> norm, Uplo uplo, Index n, const T* a, Index lda, Real<T>* work)
{
    if (!norm.legal || n <= 0) {
        return 0;
    }
    return lapack::symmetric_norm(norm.value, symmetry, uplo, column_major(a, n, n, lda), work);
}

} // namespace

#define MORSE_LACPY(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> m, In<Int> n, In<T> a, In<Int> lda,          \
                                         Out<T> b, In<Int> ldb)                                              \
    {                                                                                                        \
        lacpy(uplo_flag(uplo), *m, *n, a, *lda, b, *ldb);                                                    \
    }
MORSE_FOR_ALL(MORSE_LACPY, lacpy)

#define MORSE_LASET(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> m, In<Int> n, In<T> alpha, In<T> beta,       \
                                         Out<T> a, In<Int> lda)                                              \
    {                                                                                                        \
        laset(uplo_flag(uplo), *m, *n, *alpha, *beta, a, *lda);                                              \
    }
MORSE_FOR_ALL(MORSE_LASET, laset)

#define MORSE_LASCL(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> type, In<Int> kl, In<Int> ku, In<Real<T>> from,            \
                                         In<Real<T>> to, In<Int> m, In<Int> n, Out<T> a, In<Int> lda,        \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        lascl(lapack_call(#name, info), capital(*type), *kl, *ku, *from, *to, *m, *n, a, *lda);              \
    }
MORSE_FOR_ALL(MORSE_LASCL, lascl)

#define MORSE_LANGE(name, T)                                                                                 \
    MORSE_ENTRY Real<T> MORSE_FORTRAN(name)(In<char> norm, In<Int> m, In<Int> n, In<T> a, In<Int> lda,       \
                                            Out<Real<T>> work)                                               \
    {                                                                                                        \
        return lange(norm_flag(norm), *m, *n, a, *lda, work);                                                \
    }
MORSE_FOR_ALL(MORSE_LANGE, lange)

#define MORSE_LANTR(name, T)                                                                                 \
    MORSE_ENTRY Real<T> MORSE_FORTRAN(name)(In<char> norm, In<char> uplo, In<char> diag, In<Int> m,          \
                                            In<Int> n, In<T> a, In<Int> lda, Out<Real<T>> work)              \
    {                                                                                                        \
        return lantr(norm_flag(norm), uplo_flag(uplo).value, diag_flag(diag).value, *m, *n, a, *lda, work);  \
    }
MORSE_FOR_ALL(MORSE_LANTR, lantr)

#define MORSE_LANSY(name, T, symmetry)                                                                       \
    MORSE_ENTRY Real<T> MORSE_FORTRAN(name)(In<char> norm, In<char> uplo, In<Int> n, In<T> a, In<Int> lda,   \
                                            Out<Real<T>> work)                                               \
    {                                                                                                        \
        return lansy(symmetry, norm_flag(norm), uplo_flag(uplo).value, *n, a, *lda, work);                   \
    }
MORSE_FOR_ALL(MORSE_LANSY, lansy, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_LANSY, lanhe, Symmetry::Hermitian)

} // namespace morse::interface
