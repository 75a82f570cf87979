// LAPACK's Cholesky and LU routines.
#include "tile/solvers.hpp"
#include "interface/call.hpp"

namespace morse::interface {
namespace {

template <class T>
void factor_cholesky(const Call& call, Uplo uplo, Index n, T* a, Index lda)
{
    if (n > 0) {
        *call.info = static_cast<Int>(tile::potrf(call.matrix(a, n, n, lda, {uplo == Uplo::Upper, false})));
    }
}

template <class T>
void solve_cholesky(const Call& call, Uplo uplo, Index n, Index nrhs, const T* a, Index lda, T* b, Index ldb)
{
    if (n > 0 && nrhs > 0) {
        const bool upper = uplo == Uplo::Upper;
        tile::potrs(call.matrix(a, n, n, lda, {upper, upper}), column_major(b, n, nrhs, ldb));
    }
}

bool accepts_cholesky_system(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, Index lda, Index ldb)
{
    return call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0}, Arg{5, call.fits(lda, n, n)},
                        Arg{7, call.fits(ldb, n, nrhs)});
}

template <class T>
void potrf(const Call& call, Flag<Uplo> uplo, Index n, T* a, Index lda)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)})) {
        factor_cholesky(call, uplo.value, n, a, lda);
    }
}

template <class T>
void potrs(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, const T* a, Index lda, T* b, Index ldb)
{
    if (accepts_cholesky_system(call, uplo, n, nrhs, lda, ldb)) {
        solve_cholesky(call, uplo.value, n, nrhs, a, lda, b, ldb);
    }
}

template <class T>
void posv(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb)
{
    if (accepts_cholesky_system(call, uplo, n, nrhs, lda, ldb)) {
        factor_cholesky(call, uplo.value, n, a, lda);
        if (*call.info == 0) {
            solve_cholesky(call, uplo.value, n, nrhs, a, lda, b, ldb);
        }
    }
}

template <class T>
void factor_lu(const Call& call, Index m, Index n, T* a, Index lda, Int* ipiv)
{
    if (m > 0 && n > 0) {
        *call.info = static_cast<Int>(tile::getrf(column_major(a, m, n, lda), ipiv));
    }
}

template <class T>
void solve_lu(Op op, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv, T* b, Index ldb)
{
    if (n > 0 && nrhs > 0) {
        const tile::Op transposition =
            is_complex<T> && op.conjugate ? tile::Op::Adjoint : tile::Op::Transpose;
        tile::getrs(op.transpose ? transposition : tile::Op::None, column_major(a, n, n, lda), ipiv,
                    column_major(b, n, nrhs, ldb));
    }
}

template <class T>
void getrf(const Call& call, Index m, Index n, T* a, Index lda, Int* ipiv)
{
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{4, call.fits(lda, m, n)})) {
        factor_lu(call, m, n, a, lda, ipiv);
    }
}

template <class T>
void getrs(const Call& call, Flag<Op> trans, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv,
           T* b, Index ldb)
{
    if (call.accepts(Arg{1, trans.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0}, Arg{5, call.fits(lda, n, n)},
                     Arg{8, call.fits(ldb, n, nrhs)})) {
        solve_lu(trans.value, n, nrhs, a, lda, ipiv, b, ldb);
    }
}

template <class T>
void gesv(const Call& call, Index n, Index nrhs, T* a, Index lda, Int* ipiv, T* b, Index ldb)
{
    if (call.accepts(Arg{1, n >= 0}, Arg{2, nrhs >= 0}, Arg{4, call.fits(lda, n, n)},
                     Arg{7, call.fits(ldb, n, nrhs)})) {
        factor_lu(call, n, n, a, lda, ipiv);
        if (*call.info == 0) {
            solve_lu({}, n, nrhs, a, lda, ipiv, b, ldb);
        }
    }
}

/// Row k1's pivot is ipiv(k1) whatever the increment, whose sign only sets the order of the swaps.
template <class T>
void laswp(Index n, T* a, Index lda, Index k1, Index k2, const Int* ipiv, Index incx)
{
    if (n > 0 && k1 <= k2 && incx != 0) {
        lapack::laswp(column_major(a, k2, n, lda), k1 - 1, {ipiv + k1 - 1, k2 - k1 + 1, std::abs(incx)},
                      incx > 0 ? lapack::Direction::Forward : lapack::Direction::Backward);
    }
}

} // namespace

#define MORSE_POTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Int> info)     \
    {                                                                                                        \
        potrf(lapack_call(#name, info), uplo_flag(uplo), *n, a, *lda);                                       \
    }
MORSE_FOR_ALL(MORSE_POTRF, potrf)
MORSE_FOR_ALL(MORSE_POTRF, potrf2)
MORSE_FOR_ALL(MORSE_POTRF, potf2)

#define MORSE_POTRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, In<T> a, In<Int> lda,       \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        potrs(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, b, *ldb);                       \
    }
MORSE_FOR_ALL(MORSE_POTRS, potrs)

#define MORSE_POSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda,      \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        posv(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, b, *ldb);                        \
    }
MORSE_FOR_ALL(MORSE_POSV, posv)

#define MORSE_GETRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Int> ipiv,         \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        getrf(lapack_call(#name, info), *m, *n, a, *lda, ipiv);                                              \
    }
MORSE_FOR_ALL(MORSE_GETRF, getrf)
MORSE_FOR_ALL(MORSE_GETRF, getrf2)
MORSE_FOR_ALL(MORSE_GETRF, getf2)

#define MORSE_GETRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> n, In<Int> nrhs, In<T> a, In<Int> lda,      \
                                         In<Int> ipiv, Out<T> b, In<Int> ldb, Out<Int> info)                 \
    {                                                                                                        \
        getrs(lapack_call(#name, info), op_flag(trans), *n, *nrhs, a, *lda, ipiv, b, *ldb);                  \
    }
MORSE_FOR_ALL(MORSE_GETRS, getrs)

#define MORSE_GESV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda, Out<Int> ipiv,      \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        gesv(lapack_call(#name, info), *n, *nrhs, a, *lda, ipiv, b, *ldb);                                   \
    }
MORSE_FOR_ALL(MORSE_GESV, gesv)

#define MORSE_LASWP(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> a, In<Int> lda, In<Int> k1, In<Int> k2,           \
                                         In<Int> ipiv, In<Int> incx)                                         \
    {                                                                                                        \
        laswp(*n, a, *lda, *k1, *k2, ipiv, *incx);                                                           \
    }
MORSE_FOR_ALL(MORSE_LASWP, laswp)

} // namespace morse::interface
