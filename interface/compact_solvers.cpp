// LAPACK's factorizations and solves in band, tridiagonal and packed storage.
#include "interface/compact.hpp"
#include "interface/pivots.hpp"
#include "lapack/band.hpp"
#include "lapack/tridiagonal.hpp"
#include "tile/packed_cholesky.hpp"

namespace morse::interface {

MORSE_FALLBACK(gbtf2)
MORSE_FALLBACK(gbtrs)
MORSE_FALLBACK(gbsv)

namespace {

template <class T>
void gbtrf(const Call& call, Index m, Index n, Index kl, Index ku, T* ab, Index ldab, Int* ipiv)
{
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{3, kl >= 0}, Arg{4, ku >= 0},
                     Arg{6, ldab > 2 * kl + ku})) {
        if (!fits_a_pivot(m)) {
            return gbtf2_fallback.run<T>(call, m, n, kl, ku, ab, ldab, ipiv);
        }
        const NewPivots pivots(ipiv, std::min(m, n));
        *call.info =
            static_cast<Int>(lapack::gbtrf(column_major_band(ab, m, n, kl, kl + ku, ldab), pivots.data()));
    }
}

template <class T>
void gbtrs(const Call& call, Flag<Op> trans, Index n, Index kl, Index ku, Index nrhs, const T* ab, Index ldab,
           const Int* ipiv, T* b, Index ldb)
{
    if (call.accepts(Arg{1, trans.legal}, Arg{2, n >= 0}, Arg{3, kl >= 0}, Arg{4, ku >= 0}, Arg{5, nrhs >= 0},
                     Arg{7, ldab > 2 * kl + ku}, Arg{10, call.fits(ldb, n, nrhs)})) {
        const GivenPivots pivots(ipiv, nrhs > 0 ? n : 0);
        if (!pivots) {
            return gbtrs_fallback.run<T>(call, letter(trans.value), n, kl, ku, nrhs, ab, ldab, ipiv, b, ldb);
        }
        lapack::gbtrs(band(call, ab, n, n, kl, kl + ku, ldab, trans.value), pivots.data(),
                      call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
void gbsv(const Call& call, Index n, Index kl, Index ku, Index nrhs, T* ab, Index ldab, Int* ipiv, T* b,
          Index ldb)
{
    if (call.accepts(Arg{1, n >= 0}, Arg{2, kl >= 0}, Arg{3, ku >= 0}, Arg{4, nrhs >= 0},
                     Arg{6, ldab > 2 * kl + ku}, Arg{9, call.fits(ldb, n, nrhs)})) {
        if (!fits_a_pivot(n)) {
            return gbsv_fallback.run<T>(call, n, kl, ku, nrhs, ab, ldab, ipiv, b, ldb);
        }
        const NewPivots pivots(ipiv, n);
        *call.info = static_cast<Int>(lapack::gbsv(column_major_band(ab, n, n, kl, kl + ku, ldab),
                                                   pivots.data(), call.matrix(b, n, nrhs, ldb)));
    }
}

template <class T>
Band<T> lower_band(Uplo uplo, Index n, Index kd, T* ab, Index ldab)
{
    const Band<T> A = column_major_band(ab, uplo, n, kd, ldab);
    return uplo == Uplo::Lower ? A : A.transposed();
}

template <class T>
void pbtrf(const Call& call, Flag<Uplo> uplo, Index n, Index kd, T* ab, Index ldab)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, kd >= 0}, Arg{5, ldab > kd})) {
        *call.info = static_cast<Int>(lapack::pbtrf(lower_band(uplo.value, n, kd, ab, ldab)));
    }
}

/// What makes L of a stored Cholesky factor.
Op to_lower(Uplo uplo)
{
    return {uplo == Uplo::Upper, uplo == Uplo::Upper};
}

bool accepts_definite_band(const Call& call, Flag<Uplo> uplo, Index n, Index kd, Index nrhs, Index ldab,
                           Index ldb)
{
    return call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, kd >= 0}, Arg{4, nrhs >= 0},
                        Arg{6, ldab > kd}, Arg{8, call.fits(ldb, n, nrhs)});
}

template <class T>
void pbtrs(const Call& call, Flag<Uplo> uplo, Index n, Index kd, Index nrhs, const T* ab, Index ldab, T* b,
           Index ldb)
{
    if (accepts_definite_band(call, uplo, n, kd, nrhs, ldab, ldb)) {
        lapack::pbtrs(band(call, ab, uplo.value, n, kd, ldab, to_lower(uplo.value)),
                      call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
void pbsv(const Call& call, Flag<Uplo> uplo, Index n, Index kd, Index nrhs, T* ab, Index ldab, T* b,
          Index ldb)
{
    if (accepts_definite_band(call, uplo, n, kd, nrhs, ldab, ldb)) {
        *call.info = static_cast<Int>(
            lapack::pbsv(lower_band(uplo.value, n, kd, ab, ldab), call.matrix(b, n, nrhs, ldb)));
    }
}

template <class T>
void gtsv(const Call& call, Index n, Index nrhs, T* dl, T* d, T* du, T* b, Index ldb)
{
    if (call.accepts(Arg{1, n >= 0}, Arg{2, nrhs >= 0}, Arg{7, call.fits(ldb, n, nrhs)})) {
        *call.info = static_cast<Int>(lapack::gtsv(dl, d, du, call.matrix(b, n, nrhs, ldb)));
    }
}

template <class T>
void pttrf(const Call& call, Index n, Real<T>* d, T* e)
{
    if (call.accepts(Arg{1, n >= 0})) {
        *call.info = static_cast<Int>(lapack::pttrf(n, d, e));
    }
}

/// The real routines have no `uplo`.
template <class T>
void pttrs(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, const Real<T>* d, const T* e, T* b,
           Index ldb)
{
    const int shift = is_complex<T> ? 1 : 0;
    if (call.accepts(Arg{1, uplo.legal}, Arg{1 + shift, n >= 0}, Arg{2 + shift, nrhs >= 0},
                     Arg{6 + shift, call.fits(ldb, n, nrhs)})) {
        lapack::pttrs(uplo.value, d, e, call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
void ptsv(const Call& call, Index n, Index nrhs, Real<T>* d, T* e, T* b, Index ldb)
{
    if (call.accepts(Arg{1, n >= 0}, Arg{2, nrhs >= 0}, Arg{6, call.fits(ldb, n, nrhs)})) {
        *call.info = static_cast<Int>(lapack::ptsv(d, e, call.matrix(b, n, nrhs, ldb)));
    }
}

template <class T>
void pptrf(const Call& call, Flag<Uplo> uplo, Index n, T* ap)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0})) {
        *call.info = static_cast<Int>(tile::pptrf(flipped_if(call.row_major(), uplo.value), n, ap));
    }
}

bool accepts_packed_system(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, Index ldb)
{
    return call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0},
                        Arg{6, call.fits(ldb, n, nrhs)});
}

template <class T>
void pptrs(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, const T* ap, T* b, Index ldb)
{
    if (accepts_packed_system(call, uplo, n, nrhs, ldb)) {
        tile::pptrs(packed(call, ap, n, to_lower(uplo.value)), call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
void ppsv(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, T* ap, T* b, Index ldb)
{
    if (accepts_packed_system(call, uplo, n, nrhs, ldb)) {
        pptrf(call, uplo, n, ap);
        if (*call.info == 0) {
            pptrs(call, uplo, n, nrhs, ap, b, ldb);
        }
    }
}

/// LAPACKE's band and tridiagonal routines stay the reference's, since our kernels need contiguous columns.
template <class T>
Int pptrf(const LapackeCall& c, char uplo, Index n, T* ap)
{
    return c.run({}, [&](const Call& call) { pptrf(call, uplo_flag(&uplo), n, ap); });
}

template <class T>
Int pptrs(const LapackeCall& c, char uplo, Index n, Index nrhs, const T* ap, T* b, Index ldb)
{
    return c.run({{7, ldb >= nrhs}},
                 [&](const Call& call) { pptrs(call, uplo_flag(&uplo), n, nrhs, ap, b, c.ld(ldb)); });
}

template <class T>
Int ppsv(const LapackeCall& c, char uplo, Index n, Index nrhs, T* ap, T* b, Index ldb)
{
    return c.run({{7, ldb >= nrhs}},
                 [&](const Call& call) { ppsv(call, uplo_flag(&uplo), n, nrhs, ap, b, c.ld(ldb)); });
}

} // namespace

#define MORSE_GBTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<Int> kl, In<Int> ku, Out<T> ab,            \
                                         In<Int> ldab, Out<Int> ipiv, Out<Int> info)                         \
    {                                                                                                        \
        gbtrf(lapack_call(#name, info), *m, *n, *kl, *ku, ab, *ldab, ipiv);                                  \
    }
MORSE_FOR_ALL(MORSE_GBTRF, gbtrf)
MORSE_FOR_ALL(MORSE_GBTRF, gbtf2)

#define MORSE_GBTRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> n, In<Int> kl, In<Int> ku, In<Int> nrhs,    \
                                         In<T> ab, In<Int> ldab, In<Int> ipiv, Out<T> b, In<Int> ldb,        \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        gbtrs(lapack_call(#name, info), op_flag(trans), *n, *kl, *ku, *nrhs, ab, *ldab, ipiv, b, *ldb);      \
    }
MORSE_FOR_ALL(MORSE_GBTRS, gbtrs)

#define MORSE_GBSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> kl, In<Int> ku, In<Int> nrhs, Out<T> ab,         \
                                         In<Int> ldab, Out<Int> ipiv, Out<T> b, In<Int> ldb, Out<Int> info)  \
    {                                                                                                        \
        gbsv(lapack_call(#name, info), *n, *kl, *ku, *nrhs, ab, *ldab, ipiv, b, *ldb);                       \
    }
MORSE_FOR_ALL(MORSE_GBSV, gbsv)

#define MORSE_PBTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> kd, Out<T> ab, In<Int> ldab,      \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        pbtrf(lapack_call(#name, info), uplo_flag(uplo), *n, *kd, ab, *ldab);                                \
    }
MORSE_FOR_ALL(MORSE_PBTRF, pbtrf)
MORSE_FOR_ALL(MORSE_PBTRF, pbtf2)

#define MORSE_PBTRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> kd, In<Int> nrhs, In<T> ab,       \
                                         In<Int> ldab, Out<T> b, In<Int> ldb, Out<Int> info)                 \
    {                                                                                                        \
        pbtrs(lapack_call(#name, info), uplo_flag(uplo), *n, *kd, *nrhs, ab, *ldab, b, *ldb);                \
    }
MORSE_FOR_ALL(MORSE_PBTRS, pbtrs)

#define MORSE_PBSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> kd, In<Int> nrhs, Out<T> ab,      \
                                         In<Int> ldab, Out<T> b, In<Int> ldb, Out<Int> info)                 \
    {                                                                                                        \
        pbsv(lapack_call(#name, info), uplo_flag(uplo), *n, *kd, *nrhs, ab, *ldab, b, *ldb);                 \
    }
MORSE_FOR_ALL(MORSE_PBSV, pbsv)

#define MORSE_GTSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, Out<T> dl, Out<T> d, Out<T> du, Out<T> b,  \
                                         In<Int> ldb, Out<Int> info)                                         \
    {                                                                                                        \
        gtsv(lapack_call(#name, info), *n, *nrhs, dl, d, du, b, *ldb);                                       \
    }
MORSE_FOR_ALL(MORSE_GTSV, gtsv)

#define MORSE_PTTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<Real<T>> d, Out<T> e, Out<Int> info)                 \
    {                                                                                                        \
        pttrf(lapack_call(#name, info), *n, d, e);                                                           \
    }
MORSE_FOR_ALL(MORSE_PTTRF, pttrf)

#define MORSE_REAL_PTTRS(name, T)                                                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, In<T> d, In<T> e, Out<T> b, In<Int> ldb,   \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        pttrs(lapack_call(#name, info), {Uplo::Lower, true}, *n, *nrhs, d, e, b, *ldb);                      \
    }
MORSE_FOR_REAL(MORSE_REAL_PTTRS, pttrs)

#define MORSE_COMPLEX_PTTRS(name, T)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, In<Real<T>> d, In<T> e,     \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        pttrs(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, d, e, b, *ldb);                          \
    }
MORSE_FOR_COMPLEX(MORSE_COMPLEX_PTTRS, pttrs)

#define MORSE_PTSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, Out<Real<T>> d, Out<T> e, Out<T> b,        \
                                         In<Int> ldb, Out<Int> info)                                         \
    {                                                                                                        \
        ptsv(lapack_call(#name, info), *n, *nrhs, d, e, b, *ldb);                                            \
    }
MORSE_FOR_ALL(MORSE_PTSV, ptsv)

#define MORSE_PPTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> ap, Out<Int> info)                 \
    {                                                                                                        \
        pptrf(lapack_call(#name, info), uplo_flag(uplo), *n, ap);                                            \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Out<T> ap)                        \
    {                                                                                                        \
        return pptrf(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, ap);                           \
    }
MORSE_FOR_ALL(MORSE_PPTRF, pptrf)

#define MORSE_PACKED_SOLVER(name, T, routine, Access)                                                        \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, Access<T> ap, Out<T> b,     \
                                         In<Int> ldb, Out<Int> info)                                         \
    {                                                                                                        \
        routine(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, ap, b, *ldb);                          \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, Access<T> ap, Out<T> b, \
                                             Int ldb)                                                        \
    {                                                                                                        \
        return routine(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, nrhs, ap, b, ldb);           \
    }
MORSE_FOR_ALL(MORSE_PACKED_SOLVER, pptrs, pptrs, In)
MORSE_FOR_ALL(MORSE_PACKED_SOLVER, ppsv, ppsv, Out)

} // namespace morse::interface
