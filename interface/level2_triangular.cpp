// Level 2 BLAS's triangular products and solves, from Fortran and C. Each pair shares its arguments.
#include "blas/level2.hpp"
#include "interface/compact.hpp"

namespace morse::interface {
namespace {

template <auto Routine, class T>
void on_full(const Call& call, Flag<Uplo> uplo, Flag<Op> trans, Flag<Diag> diag, Index n, const T* a,
             Index lda, T* x, Index incx)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, trans.legal}, Arg{3, diag.legal}, Arg{4, n >= 0},
                     Arg{6, call.fits(lda, n, n)}, Arg{8, incx != 0})) {
        Routine(flipped_if(trans.value.transpose, uplo.value), diag.value,
                call.matrix(a, n, n, lda, trans.value), vector(x, n, incx));
    }
}

template <auto Routine, class T>
void on_band(const Call& call, Flag<Uplo> uplo, Flag<Op> trans, Flag<Diag> diag, Index n, Index k, const T* a,
             Index lda, T* x, Index incx)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, trans.legal}, Arg{3, diag.legal}, Arg{4, n >= 0},
                     Arg{5, k >= 0}, Arg{7, lda > k}, Arg{9, incx != 0})) {
        Routine(flipped_if(trans.value.transpose, uplo.value), diag.value,
                band(call, a, uplo.value, n, k, lda, trans.value), vector(x, n, incx));
    }
}

template <auto Routine, class T>
void on_packed(const Call& call, Flag<Uplo> uplo, Flag<Op> trans, Flag<Diag> diag, Index n, const T* a, T* x,
               Index incx)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, trans.legal}, Arg{3, diag.legal}, Arg{4, n >= 0},
                     Arg{7, incx != 0})) {
        Routine(flipped_if(trans.value.transpose, uplo.value), diag.value, packed(call, a, n, trans.value),
                vector(x, n, incx));
    }
}

} // namespace

#define MORSE_ON_FULL(name, T, routine)                                                                      \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<char> trans, In<char> diag, In<Int> n, In<T> a,   \
                                         In<Int> lda, Out<T> x, In<Int> incx)                                \
    {                                                                                                        \
        on_full<blas::routine<T>>(fortran_call(#name), uplo_flag(uplo), op_flag(trans), diag_flag(diag), *n, \
                                  a, *lda, x, *incx);                                                        \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,          \
                                       CBLAS_DIAG diag, Int n, CIn<T> a, Int lda, COut<T> x, Int incx)       \
    {                                                                                                        \
        on_full<blas::routine<T>>(cblas_call(#name, layout), uplo_flag(uplo), op_flag(trans),                \
                                  diag_flag(diag), n, in<T>(a), lda, out<T>(x), incx);                       \
    }
MORSE_FOR_ALL(MORSE_ON_FULL, trmv, trmv)
MORSE_FOR_ALL(MORSE_ON_FULL, trsv, trsv)

#define MORSE_ON_BAND(name, T, routine)                                                                      \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<char> trans, In<char> diag, In<Int> n, In<Int> k, \
                                         In<T> a, In<Int> lda, Out<T> x, In<Int> incx)                       \
    {                                                                                                        \
        on_band<blas::routine<T>>(fortran_call(#name), uplo_flag(uplo), op_flag(trans), diag_flag(diag), *n, \
                                  *k, a, *lda, x, *incx);                                                    \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,          \
                                       CBLAS_DIAG diag, Int n, Int k, CIn<T> a, Int lda, COut<T> x,          \
                                       Int incx)                                                             \
    {                                                                                                        \
        on_band<blas::routine<T>>(cblas_call(#name, layout), uplo_flag(uplo), op_flag(trans),                \
                                  diag_flag(diag), n, k, in<T>(a), lda, out<T>(x), incx);                    \
    }
MORSE_FOR_ALL(MORSE_ON_BAND, tbmv, tbmv)
MORSE_FOR_ALL(MORSE_ON_BAND, tbsv, tbsv)

#define MORSE_ON_PACKED(name, T, routine)                                                                    \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<char> trans, In<char> diag, In<Int> n, In<T> a,   \
                                         Out<T> x, In<Int> incx)                                             \
    {                                                                                                        \
        on_packed<blas::routine<T>>(fortran_call(#name), uplo_flag(uplo), op_flag(trans), diag_flag(diag),   \
                                    *n, a, x, *incx);                                                        \
    }                                                                                                        \
    MORSE_ENTRY void MORSE_CBLAS(name)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,          \
                                       CBLAS_DIAG diag, Int n, CIn<T> a, COut<T> x, Int incx)                \
    {                                                                                                        \
        on_packed<blas::routine<T>>(cblas_call(#name, layout), uplo_flag(uplo), op_flag(trans),              \
                                    diag_flag(diag), n, in<T>(a), out<T>(x), incx);                          \
    }
MORSE_FOR_ALL(MORSE_ON_PACKED, tpmv, tpmv)
MORSE_FOR_ALL(MORSE_ON_PACKED, tpsv, tpsv)

} // namespace morse::interface
