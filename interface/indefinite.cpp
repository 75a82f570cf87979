// LAPACK's symmetric and Hermitian indefinite routines, with their LAPACKE forms.
#include "lapack/indefinite.hpp"
#include "interface/pivots.hpp"
#include "interface/workspace.hpp"

namespace morse::interface {

MORSE_FALLBACK(sytrs)
MORSE_FOR_COMPLEX(MORSE_DECLARE_REFERENCE, hetrs)
inline constexpr Fallback hetrs_fallback{nullptr, nullptr, morse_reference_chetrs_, morse_reference_zhetrs_};

namespace {

template <Symmetry Kind, class T>
void sytrf(const Call& call, Flag<Uplo> uplo, Index n, T* a, Index lda, Int* ipiv, T* work, Index lwork)
{
    const Workspace<T> workspace{work, lwork};
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)},
                     Arg{7, workspace.holds(1)}) &&
        workspace.answer(n) && n > 0) {
        const NewPivots pivots(ipiv, n);
        *call.info =
            static_cast<Int>(lapack::sytrf(Kind, uplo.value, call.matrix(a, n, n, lda), pivots.data()));
    }
}

bool accepts_system(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, Index lda, Index ldb,
                    bool has_work = true)
{
    return call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0}, Arg{5, call.fits(lda, n, n)},
                        Arg{8, call.fits(ldb, n, nrhs)}, Arg{10, has_work});
}

template <Symmetry Kind, class T>
void sytrs(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv,
           T* b, Index ldb)
{
    if (accepts_system(call, uplo, n, nrhs, lda, ldb)) {
        const GivenPivots pivots(ipiv, nrhs > 0 ? n : 0);
        if (!pivots) {
            const Fallback& fallback = Kind == Symmetry::Hermitian ? hetrs_fallback : sytrs_fallback;
            return fallback.run<T>(call, letter(uplo.value), n, nrhs, a, lda, ipiv, b, ldb);
        }
        lapack::sytrs(Kind, uplo.value, call.matrix(a, n, n, lda), pivots.data(),
                      call.matrix(b, n, nrhs, ldb));
    }
}

template <Symmetry Kind, class T>
void sysv(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, T* a, Index lda, Int* ipiv, T* b, Index ldb,
          T* work, Index lwork)
{
    const Workspace<T> workspace{work, lwork};
    if (accepts_system(call, uplo, n, nrhs, lda, ldb, workspace.holds(1)) && workspace.answer(n) && n > 0) {
        const Matrix<T> A = call.matrix(a, n, n, lda);
        const NewPivots pivots(ipiv, n);
        *call.info = static_cast<Int>(lapack::sytrf(Kind, uplo.value, A, pivots.data()));
        if (*call.info == 0) {
            lapack::sytrs(Kind, uplo.value, A, pivots.data(), call.matrix(b, n, nrhs, ldb));
        }
    }
}

template <Symmetry Kind, class T>
Int sytrf(const LapackeCall& c, char uplo, Index n, T* a, Index lda, Int* ipiv, T* work, Index lwork)
{
    return c.run({{5, lda >= n}}, [&](const Call& call) {
        sytrf<Kind>(call, uplo_flag(&uplo), n, a, c.ld(lda), ipiv, work, lwork);
    });
}

template <Symmetry Kind, class T>
Int sytrs(const LapackeCall& c, char uplo, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv, T* b,
          Index ldb)
{
    return c.run({{6, lda >= n}, {9, ldb >= nrhs}}, [&](const Call& call) {
        sytrs<Kind>(call, uplo_flag(&uplo), n, nrhs, a, c.ld(lda), ipiv, b, c.ld(ldb));
    });
}

template <Symmetry Kind, class T>
Int sysv(const LapackeCall& c, char uplo, Index n, Index nrhs, T* a, Index lda, Int* ipiv, T* b, Index ldb,
         T* work, Index lwork)
{
    return c.run({{6, lda >= n}, {9, ldb >= nrhs}}, [&](const Call& call) {
        sysv<Kind>(call, uplo_flag(&uplo), n, nrhs, a, c.ld(lda), ipiv, b, c.ld(ldb), work, lwork);
    });
}

} // namespace

#define MORSE_SYTRF(name, T, kind)                                                                           \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Int> ipiv,     \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        sytrf<kind>(lapack_call(#name, info), uplo_flag(uplo), *n, a, *lda, ipiv, work, *lwork);             \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Out<T> a, Int lda, Out<Int> ipiv, \
                                             Out<T> work, Int lwork)                                         \
    {                                                                                                        \
        return sytrf<kind>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, a, lda, ipiv, work,      \
                           lwork);                                                                           \
    }
MORSE_FOR_ALL(MORSE_SYTRF, sytrf, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYTRF, hetrf, Symmetry::Hermitian)

#define MORSE_SYTRS(name, T, kind)                                                                           \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, In<T> a, In<Int> lda,       \
                                         In<Int> ipiv, Out<T> b, In<Int> ldb, Out<Int> info)                 \
    {                                                                                                        \
        sytrs<kind>(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, ipiv, b, *ldb);           \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, In<T> a, Int lda,       \
                                             In<Int> ipiv, Out<T> b, Int ldb)                                \
    {                                                                                                        \
        return sytrs<kind>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, nrhs, a, lda, ipiv, b,   \
                           ldb);                                                                             \
    }
MORSE_FOR_ALL(MORSE_SYTRS, sytrs, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYTRS, hetrs, Symmetry::Hermitian)

#define MORSE_SYSV(name, T, kind)                                                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda,      \
                                         Out<Int> ipiv, Out<T> b, In<Int> ldb, Out<T> work, In<Int> lwork,   \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        sysv<kind>(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, ipiv, b, *ldb, work,       \
                   *lwork);                                                                                  \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, Out<T> a, Int lda,      \
                                             Out<Int> ipiv, Out<T> b, Int ldb, Out<T> work, Int lwork)       \
    {                                                                                                        \
        return sysv<kind>(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, nrhs, a, lda, ipiv, b,    \
                          ldb, work, lwork);                                                                 \
    }
MORSE_FOR_ALL(MORSE_SYSV, sysv, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SYSV, hesv, Symmetry::Hermitian)

} // namespace morse::interface
