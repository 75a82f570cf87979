// LAPACK's inverses and its triangular solve, with their LAPACKE forms.
#include "blas/level3.hpp"
#include "interface/pivots.hpp"
#include "lapack/inverse.hpp"
#include "tile/offload.hpp"

namespace morse::interface {

MORSE_FALLBACK(getri)

namespace {

template <class T>
void trtri(const Call& call, Flag<Uplo> uplo, Flag<Diag> diag, Index n, T* a, Index lda)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, diag.legal}, Arg{3, n >= 0}, Arg{5, call.fits(lda, n, n)})) {
        *call.info = static_cast<Int>(lapack::trtri(uplo.value, diag.value, call.matrix(a, n, n, lda)));
    }
}

/// lauum, or with `Inverts` potri.
template <bool Inverts, class T>
void lauum(const Call& call, Flag<Uplo> uplo, Index n, T* a, Index lda)
{
    if (!call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)})) {
        return;
    }
    const Matrix<T> A = call.matrix(a, n, n, lda);
    if (Inverts && tile::may_use_gpu(n) && lapack::first_zero_on_diagonal(A) == 0 &&
        reports(call, tile::offload::potri(uplo.value == Uplo::Lower ? A : A.transposed()))) {
        return;
    }
    *call.info = Inverts ? static_cast<Int>(lapack::trtri(uplo.value, Diag::NonUnit, A)) : 0;
    if (*call.info == 0) {
        lapack::lauum(uplo.value, A);
    }
}

/// The panels lie in scratch memory, so the least workspace is also the best.
template <class T>
void getri(const Call& call, Index n, T* a, Index lda, const Int* ipiv, T* work, Index lwork)
{
    const Index least = std::max<Index>(n, 1);
    if (!call.accepts(Arg{1, n >= 0}, Arg{3, call.fits(lda, n, n)}, Arg{6, lwork >= least || lwork == -1})) {
        return;
    }
    if (lwork != -1) {
        const GivenPivots pivots(ipiv, n);
        if (!pivots) {
            return getri_fallback.run<T>(call, n, a, lda, ipiv, work, lwork);
        }
        *call.info =
            static_cast<Int>(lapack::getri(call.matrix(a, n, n, lda), pivots.data(), {work, lwork, 1}));
    }
    work[0] = static_cast<Real<T>>(least);
}

template <class T>
void trtrs(const Call& call, Flag<Uplo> uplo, Flag<Op> trans, Flag<Diag> diag, Index n, Index nrhs,
           const T* a, Index lda, T* b, Index ldb)
{
    if (!call.accepts(Arg{1, uplo.legal}, Arg{2, trans.legal}, Arg{3, diag.legal}, Arg{4, n >= 0},
                      Arg{5, nrhs >= 0}, Arg{7, call.fits(lda, n, n)}, Arg{9, call.fits(ldb, n, nrhs)})) {
        return;
    }
    const Matrix<const T> A = call.matrix(a, n, n, lda, trans.value);
    *call.info = diag.value == Diag::Unit ? 0 : static_cast<Int>(lapack::first_zero_on_diagonal(A));
    if (*call.info == 0) {
        blas::trsm(flipped_if(trans.value.transpose, uplo.value), diag.value, T(1), A,
                   call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
Int trtri(const LapackeCall& c, char uplo, char diag, Index n, T* a, Index lda)
{
    return c.run({{6, lda >= n}},
                 [&](const Call& call) { trtri(call, uplo_flag(&uplo), diag_flag(&diag), n, a, c.ld(lda)); });
}

template <bool Inverts, class T>
Int lauum(const LapackeCall& c, char uplo, Index n, T* a, Index lda)
{
    return c.run({{5, lda >= n}},
                 [&](const Call& call) { lauum<Inverts>(call, uplo_flag(&uplo), n, a, c.ld(lda)); });
}

template <class T>
Int getri(const LapackeCall& c, Index n, T* a, Index lda, const Int* ipiv, T* work, Index lwork)
{
    return c.run({{4, lda >= n}}, [&](const Call& call) { getri(call, n, a, c.ld(lda), ipiv, work, lwork); });
}

template <class T>
Int trtrs(const LapackeCall& c, char uplo, char trans, char diag, Index n, Index nrhs, const T* a, Index lda,
          T* b, Index ldb)
{
    return c.run({{8, lda >= n}, {10, ldb >= nrhs}}, [&](const Call& call) {
        trtrs(call, uplo_flag(&uplo), op_flag(&trans), diag_flag(&diag), n, nrhs, a, c.ld(lda), b, c.ld(ldb));
    });
}

} // namespace

#define MORSE_TRTRI(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<char> diag, In<Int> n, Out<T> a, In<Int> lda,     \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        trtri(lapack_call(#name, info), uplo_flag(uplo), diag_flag(diag), *n, a, *lda);                      \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, char diag, Int n, Out<T> a, Int lda)     \
    {                                                                                                        \
        return trtri(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, diag, n, a, lda);                 \
    }
MORSE_FOR_ALL(MORSE_TRTRI, trtri)

#define MORSE_LAUUM(name, T, inverts)                                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Int> info)     \
    {                                                                                                        \
        lauum<inverts>(lapack_call(#name, info), uplo_flag(uplo), *n, a, *lda);                              \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Out<T> a, Int lda)                \
    {                                                                                                        \
        return lauum<inverts>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, a, lda);              \
    }
MORSE_FOR_ALL(MORSE_LAUUM, lauum, false)
MORSE_FOR_ALL(MORSE_LAUUM, potri, true)

#define MORSE_GETRI(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> a, In<Int> lda, In<Int> ipiv, Out<T> work,        \
                                         In<Int> lwork, Out<Int> info)                                       \
    {                                                                                                        \
        getri(lapack_call(#name, info), *n, a, *lda, ipiv, work, *lwork);                                    \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int n, Out<T> a, Int lda, In<Int> ipiv,             \
                                             Out<T> work, Int lwork)                                         \
    {                                                                                                        \
        return getri(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), n, a, lda, ipiv, work, lwork);          \
    }
MORSE_FOR_ALL(MORSE_GETRI, getri)

#define MORSE_TRTRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<char> trans, In<char> diag, In<Int> n,            \
                                         In<Int> nrhs, In<T> a, In<Int> lda, Out<T> b, In<Int> ldb,          \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        trtrs(lapack_call(#name, info), uplo_flag(uplo), op_flag(trans), diag_flag(diag), *n, *nrhs, a,      \
              *lda, b, *ldb);                                                                                \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, char trans, char diag, Int n, Int nrhs,  \
                                             In<T> a, Int lda, Out<T> b, Int ldb)                            \
    {                                                                                                        \
        return trtrs(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, trans, diag, n, nrhs, a, lda, b,  \
                     ldb);                                                                                   \
    }
MORSE_FOR_ALL(MORSE_TRTRS, trtrs)

} // namespace morse::interface
