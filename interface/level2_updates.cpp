// Level 2 BLAS's rank-1 and rank-2 updates, from Fortran and C.
#include "blas/level2.hpp"
#include "interface/compact.hpp"

namespace morse::interface {
namespace {

template <auto Routine, class T>
void ger(const Call& call, Index m, Index n, T alpha, const T* x, Index incx, const T* y, Index incy, T* a,
         Index lda)
{
    if (call.accepts(Traded{{1, m >= 0}, {2, n >= 0}}, Traded{{5, incx != 0}, {7, incy != 0}},
                     Arg{9, call.fits(lda, m, n)})) {
        Routine(alpha, vector(x, m, incx), vector(y, n, incy), call.matrix(a, m, n, lda));
    }
}

template <class T>
void syr(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, Real<T> alpha, const T* x, Index incx,
         T* a, Index lda)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{5, incx != 0}, Arg{7, call.fits(lda, n, n)})) {
        blas::syr<T>(symmetry, uplo.value, alpha, vector(x, n, incx), call.matrix(a, n, n, lda));
    }
}

template <class T>
void spr(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, Real<T> alpha, const T* x, Index incx,
         T* a)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{5, incx != 0})) {
        blas::spr<T>(symmetry, uplo.value, alpha, vector(x, n, incx), packed(call, a, n));
    }
}

/// The reference exchanges x and y only in a Hermitian row-major update.
Traded rank2_increments(Symmetry symmetry, Index incx, Index incy)
{
    return {{5, incx != 0}, {7, incy != 0}, symmetry == Symmetry::Hermitian};
}

template <class T>
void syr2(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, T alpha, const T* x, Index incx,
          const T* y, Index incy, T* a, Index lda)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, rank2_increments(symmetry, incx, incy),
                     Arg{9, call.fits(lda, n, n)})) {
        blas::syr2(symmetry, uplo.value, alpha, vector(x, n, incx), vector(y, n, incy),
                   call.matrix(a, n, n, lda));
    }
}

template <class T>
void spr2(const Call& call, Symmetry symmetry, Flag<Uplo> uplo, Index n, T alpha, const T* x, Index incx,
          const T* y, Index incy, T* a)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, rank2_increments(symmetry, incx, incy))) {
        blas::spr2(symmetry, uplo.value, alpha, vector(x, n, incx), vector(y, n, incy), packed(call, a, n));
    }
}

} // namespace

#define MORSE_GER(name, T, routine)                                                                          \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<T> alpha, In<T> x, In<Int> incx, In<T> y,  \
                                         In<Int> incy, Out<T> a, In<Int> lda)                                \
    {                                                                                                        \
        ger<blas::routine<T>>(fortran_call(#name), *m, *n, *alpha, x, *incx, y, *incy, a, *lda);             \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, Int m, Int n, CScalar<T> alpha, CIn<T> x,        \
                                       Int incx, CIn<T> y, Int incy, COut<T> a, Int lda)                     \
    {                                                                                                        \
        ger<blas::routine<T>>(cblas_call(#name, layout), m, n, scalar<T>(alpha), in<T>(x), incx, in<T>(y),   \
                              incy, out<T>(a), lda);                                                         \
    }
MORSE_FOR_REAL(MORSE_GER, ger, ger)
MORSE_FOR_COMPLEX(MORSE_GER, geru, ger)
MORSE_FOR_COMPLEX(MORSE_GER, gerc, gerc)

#define MORSE_SYR(name, T, symmetry)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Real<T>> alpha, In<T> x, In<Int> incx, \
                                         Out<T> a, In<Int> lda)                                              \
    {                                                                                                        \
        syr(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, x, *incx, a, *lda);                  \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, Real<T> alpha, CIn<T> x, \
                                       Int incx, COut<T> a, Int lda)                                         \
    {                                                                                                        \
        syr(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, alpha, in<T>(x), incx, out<T>(a), lda); \
    }
MORSE_FOR_REAL(MORSE_SYR, syr, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYR, her, Symmetry::Hermitian)

#define MORSE_SPR(name, T, symmetry)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Real<T>> alpha, In<T> x, In<Int> incx, \
                                         Out<T> a)                                                           \
    {                                                                                                        \
        spr(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, x, *incx, a);                        \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, Real<T> alpha, CIn<T> x, \
                                       Int incx, COut<T> a)                                                  \
    {                                                                                                        \
        spr(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, alpha, in<T>(x), incx, out<T>(a));      \
    }
MORSE_FOR_REAL(MORSE_SPR, spr, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SPR, hpr, Symmetry::Hermitian)

#define MORSE_SYR2(name, T, symmetry)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<T> alpha, In<T> x, In<Int> incx,       \
                                         In<T> y, In<Int> incy, Out<T> a, In<Int> lda)                       \
    {                                                                                                        \
        syr2(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, x, *incx, y, *incy, a, *lda);       \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, CScalar<T> alpha,        \
                                       CIn<T> x, Int incx, CIn<T> y, Int incy, COut<T> a, Int lda)           \
    {                                                                                                        \
        syr2(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, scalar<T>(alpha), in<T>(x), incx,      \
             in<T>(y), incy, out<T>(a), lda);                                                                \
    }
MORSE_FOR_REAL(MORSE_SYR2, syr2, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYR2, her2, Symmetry::Hermitian)

#define MORSE_SPR2(name, T, symmetry)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<T> alpha, In<T> x, In<Int> incx,       \
                                         In<T> y, In<Int> incy, Out<T> a)                                    \
    {                                                                                                        \
        spr2(fortran_call(#name), symmetry, uplo_flag(uplo), *n, *alpha, x, *incx, y, *incy, a);             \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, Int n, CScalar<T> alpha,        \
                                       CIn<T> x, Int incx, CIn<T> y, Int incy, COut<T> a)                    \
    {                                                                                                        \
        spr2(cblas_call(#name, layout), symmetry, uplo_flag(uplo), n, scalar<T>(alpha), in<T>(x), incx,      \
             in<T>(y), incy, out<T>(a));                                                                     \
    }
MORSE_FOR_REAL(MORSE_SPR2, spr2, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SPR2, hpr2, Symmetry::Hermitian)

} // namespace morse::interface
