// Level 2 BLAS's general, symmetric and Hermitian products, from Fortran and C.
#include "blas/level2.hpp"
#include "interface/compact.hpp"

namespace morse::interface {
namespace {

template <class T>
void gemv(const Call& call, Flag<Op> trans, Index m, Index n, T alpha, const T* a, Index lda, const T* x,
          Index incx, T beta, T* y, Index incy)
{
    if (call.accepts(Arg{1, trans.legal}, Traded{{2, m >= 0}, {3, n >= 0}}, Arg{6, call.fits(lda, m, n)},
                     Arg{8, incx != 0}, Arg{11, incy != 0})) {
        const Index rows = trans.value.transpose ? n : m;
        const Index cols = trans.value.transpose ? m : n;
        blas::gemv(alpha, call.matrix(a, rows, cols, lda, trans.value), vector(x, cols, incx), beta,
                   vector(y, rows, incy));
    }
}

template <class T>
void gbmv(const Call& call, Flag<Op> trans, Index m, Index n, Index kl, Index ku, T alpha, const T* a,
          Index lda, const T* x, Index incx, T beta, T* y, Index incy)
{
    if (call.accepts(Arg{1, trans.legal}, Traded{{2, m >= 0}, {3, n >= 0}},
                     Traded{{4, kl >= 0}, {5, ku >= 0}}, Arg{8, lda > kl + ku}, Arg{10, incx != 0},
                     Arg{13, incy != 0})) {
        const Band<const T> A = band(call, a, m, n, kl, ku, lda, trans.value);
        blas::gbmv(alpha, A, vector(x, A.matrix.cols, incx), beta, vector(y, A.matrix.rows, incy));
    }
}

template <class T>
void symv(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, T alpha, const T* a, Index lda,
          const T* x, Index incx, T beta, T* y, Index incy)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{5, call.fits(lda, n, n)}, Arg{7, incx != 0},
                     Arg{10, incy != 0})) {
        blas::symv(symmetry, uplo.value, alpha, call.matrix(a, n, n, lda), vector(x, n, incx), beta,
                   vector(y, n, incy));
    }
}

template <class T>
void sbmv(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, Index k, T alpha, const T* a,
          Index lda, const T* x, Index incx, T beta, T* y, Index incy)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, k >= 0}, Arg{6, lda > k}, Arg{8, incx != 0},
                     Arg{11, incy != 0})) {
        blas::sbmv(symmetry, uplo.value, alpha, band(call, a, uplo.value, n, k, lda), vector(x, n, incx),
                   beta, vector(y, n, incy));
    }
}

template <class T>
void spmv(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, T alpha, const T* a, const T* x,
          Index incx, T beta, T* y, Index incy)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{6, incx != 0}, Arg{9, incy != 0})) {
        blas::spmv(symmetry, uplo.value, alpha, packed(call, a, n), vector(x, n, incx), beta,
                   vector(y, n, incy));
    }
}

} // namespace

#define MORSE_GEMV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> m, In<Int> n, In<T> alpha, In<T> a,         \
                                         In<Int> lda, In<T> x, In<Int> incx, In<T> beta, Out<T> y,           \
                                         In<Int> incy)                                                       \
    {                                                                                                        \
        gemv(fortran_call(#name), op_flag(trans), *m, *n, *alpha, a, *lda, x, *incx, *beta, y, *incy);       \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, Int m, Int n,             \
                                       CScalar<T> alpha, CIn<T> a, Int lda, CIn<T> x, Int incx,              \
                                       CScalar<T> beta, COut<T> y, Int incy)                                 \
    {                                                                                                        \
        gemv(cblas_call(#name, layout), op_flag(trans), m, n, scalar<T>(alpha), in<T>(a), lda, in<T>(x),     \
             incx, scalar<T>(beta), out<T>(y), incy);                                                        \
    }
MORSE_FOR_ALL(MORSE_GEMV, gemv)

#define MORSE_GBMV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> m, In<Int> n, In<Int> kl, In<Int> ku,       \
                                         In<T> alpha, In<T> a, In<Int> lda, In<T> x, In<Int> incx,           \
                                         In<T> beta, Out<T> y, In<Int> incy)                                 \
    {                                                                                                        \
        gbmv(fortran_call(#name), op_flag(trans), *m, *n, *kl, *ku, *alpha, a, *lda, x, *incx, *beta, y,     \
             *incy);                                                                                         \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, Int m, Int n, Int kl,     \
                                       Int ku, CScalar<T> alpha, CIn<T> a, Int lda, CIn<T> x, Int incx,      \
                                       CScalar<T> beta, COut<T> y, Int incy)                                 \
    {                                                                                                        \
        gbmv(cblas_call(#name, layout), op_flag(trans), m, n, kl, ku, scalar<T>(alpha), in<T>(a), lda,       \
             in<T>(x), incx, scalar<T>(beta), out<T>(y), incy);                                              \
    }
MORSE_FOR_ALL(MORSE_GBMV, gbmv)

#define MORSE_SYMV(name, T, symmetry)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<T> alpha, In<T> a, In<Int> lda,        \
                                         In<T> x, In<Int> incx, In<T> beta, Out<T> y, In<Int> incy)          \
    {                                                                                                        \
        symv(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, a, *lda, x, *incx, *beta, y,        \
             *incy);                                                                                         \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, CScalar<T> alpha,        \
                                       CIn<T> a, Int lda, CIn<T> x, Int incx, CScalar<T> beta, COut<T> y,    \
                                       Int incy)                                                             \
    {                                                                                                        \
        symv(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, scalar<T>(alpha), in<T>(a), lda,       \
             in<T>(x), incx, scalar<T>(beta), out<T>(y), incy);                                              \
    }
MORSE_FOR_REAL(MORSE_SYMV, symv, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYMV, hemv, Symmetry::Hermitian)

#define MORSE_SBMV(name, T, symmetry)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> k, In<T> alpha, In<T> a,          \
                                         In<Int> lda, In<T> x, In<Int> incx, In<T> beta, Out<T> y,           \
                                         In<Int> incy)                                                       \
    {                                                                                                        \
        sbmv(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *k, *alpha, a, *lda, x, *incx, *beta, y,    \
             *incy);                                                                                         \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, Int k, CScalar<T> alpha, \
                                       CIn<T> a, Int lda, CIn<T> x, Int incx, CScalar<T> beta, COut<T> y,    \
                                       Int incy)                                                             \
    {                                                                                                        \
        sbmv(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, k, scalar<T>(alpha), in<T>(a), lda,    \
             in<T>(x), incx, scalar<T>(beta), out<T>(y), incy);                                              \
    }
MORSE_FOR_REAL(MORSE_SBMV, sbmv, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SBMV, hbmv, Symmetry::Hermitian)

#define MORSE_SPMV(name, T, symmetry)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<T> alpha, In<T> a, In<T> x,            \
                                         In<Int> incx, In<T> beta, Out<T> y, In<Int> incy)                   \
    {                                                                                                        \
        spmv(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, a, x, *incx, *beta, y, *incy);      \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, CScalar<T> alpha,        \
                                       CIn<T> a, CIn<T> x, Int incx, CScalar<T> beta, COut<T> y, Int incy)   \
    {                                                                                                        \
        spmv(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, scalar<T>(alpha), in<T>(a), in<T>(x),  \
             incx, scalar<T>(beta), out<T>(y), incy);                                                        \
    }
MORSE_FOR_REAL(MORSE_SPMV, spmv, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SPMV, hpmv, Symmetry::Hermitian)

} // namespace morse::interface
