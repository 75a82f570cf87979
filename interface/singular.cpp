// LAPACK's singular value decomposition, and least squares by means of it.
//
// The drivers have memory of their own. Where that is refused, the reference's do the job in the caller's
// workspace, so its least size is theirs. Its gelsd does not keep to the size that it documents, so only a
// step of that is used.
#include "blas/matrix_copy.hpp"
#include "interface/call.hpp"
#include "interface/guard.hpp"
#include "interface/singular_workspace.hpp"
#include "interface/workspace.hpp"
#include "spectral/singular/drivers.hpp"
#include "spectral/singular/reduction.hpp"
#include "spectral/singular/unblocked_least_squares.hpp"

namespace morse::interface {
namespace {

using spectral::Accuracy;
using spectral::Ending;

/// Sets info, and the singular values after a failure. Returns false if the reference must do the job.
template <class R>
bool conclude(const Call& call, const spectral::Outcome& outcome, R* s, Index count)
{
    *call.info = outcome.met_nonfinite() ? 1 : static_cast<Int>(outcome.info);
    if (outcome.is_lost()) {
        spoil(s, count);
    }
    return outcome.ending != Ending::NoMemory;
}

/// U for a job of gesvd's. For VT, pass transposed views.
template <class T>
Matrix<T> vectors_for(char job, const Matrix<T>& A, const Matrix<T>& U)
{
    const Index k = std::min(A.rows, A.cols);
    if (job == 'O') {
        return A.col_range(0, k);
    }
    return U.block(0, 0, A.rows, job == 'A' ? A.rows : (job == 'S' ? k : 0));
}

template <class T>
spectral::Outcome decompose(char jobu, char jobvt, const Matrix<T>& A, Real<T>* s, Real<T>* e, T* u,
                            Index ldu, T* vt, Index ldvt, Accuracy accuracy)
{
    const Matrix<T> V = vectors_for(jobvt, A.transposed(), column_major(vt, 0, 0, ldvt).transposed());
    return spectral::decompose(A, s, e, vectors_for(jobu, A, column_major(u, 0, 0, ldu)), V.transposed(),
                               accuracy);
}

bool is_job(char job)
{
    return job == 'A' || job == 'S' || job == 'O' || job == 'N';
}

bool fits_left(char job, const Sizes& size, Index ldu)
{
    return ldu >= 1 && (job == 'N' || job == 'O' || ldu >= size.m);
}

bool fits_right(char job, const Sizes& size, Index ldvt)
{
    return ldvt >= 1 && (job != 'A' || ldvt >= size.n) && (job != 'S' || ldvt >= size.small);
}

/// These drivers return false where the reference must do the job.
template <class T>
bool gesvd(const Call& call, char jobu, char jobvt, const Sizes& size, T* a, Index lda, Real<T>* s, T* u,
           Index ldu, T* vt, Index ldvt, Workspace<T> work, Real<T>* e)
{
    const Index least = size.small > 0 ? least_for_gesvd<T>(size, jobu, jobvt) : 1;
    if (!call.accepts(Arg{1, is_job(jobu)}, Arg{2, is_job(jobvt) && (jobu != 'O' || jobvt != 'O')},
                      Arg{3, size.m >= 0}, Arg{4, size.n >= 0}, Arg{6, call.fits(lda, size.m, size.n)},
                      Arg{9, fits_left(jobu, size, ldu)}, Arg{11, fits_right(jobvt, size, ldvt)},
                      Arg{13, work.holds(least)})) {
        return true;
    }
    work.report(least);
    if (work.is_query() || size.small == 0) {
        return true;
    }
    const Matrix<T> A = column_major(a, size.m, size.n, lda);
    return conclude(call, decompose(jobu, jobvt, A, s, e, u, ldu, vt, ldvt, Accuracy::Relative), s,
                    size.small);
}

template <class T>
bool gesdd(const Call& call, char jobz, const Sizes& size, T* a, Index lda, Real<T>* s, T* u, Index ldu,
           T* vt, Index ldvt, Workspace<T> work)
{
    const Index least = size.small > 0 ? least_for_gesdd<T>(size, jobz) : 1;
    const char jobu = jobz == 'O' && size.m < size.n ? 'S' : jobz;
    const char jobvt = jobz == 'O' && size.m >= size.n ? 'S' : jobz;
    if (!call.accepts(Arg{1, is_job(jobz)}, Arg{2, size.m >= 0}, Arg{3, size.n >= 0},
                      Arg{5, call.fits(lda, size.m, size.n)}, Arg{8, fits_left(jobu, size, ldu)},
                      Arg{10, fits_right(jobvt, size, ldvt)}, Arg{12, work.holds(least)})) {
        return true;
    }
    work.report(least);
    if (work.is_query() || size.small == 0) {
        return true;
    }
    const Matrix<T> A = column_major(a, size.m, size.n, lda);
    const auto outcome = decompose<T>(jobu, jobvt, A, s, nullptr, u, ldu, vt, ldvt, Accuracy::Absolute);
    const bool is_done = conclude(call, outcome, s, size.small);
    *call.info = outcome.ending == Ending::MetNan ? -4 : *call.info;
    return is_done;
}

bool accepts_system(const Call& call, const Sizes& size, Index nrhs, Index lda, Index ldb, bool holds)
{
    return call.accepts(Arg{1, size.m >= 0}, Arg{2, size.n >= 0}, Arg{3, nrhs >= 0},
                        Arg{5, call.fits(lda, size.m, size.n)}, Arg{7, call.fits(ldb, size.large, nrhs)},
                        Arg{12, holds});
}

template <class T>
bool solve_system(const Call& call, const Matrix<T>& A, const Matrix<T>& B, Real<T>* s, Real<T> rcond,
                  Int* rank, Accuracy accuracy)
{
    spectral::Outcome outcome;
    if (std::isnan(rcond)) {
        outcome.ending = Ending::MetNan;
    } else if (!A.empty()) {
        outcome = spectral::solve_least_squares(A, B, s, rcond, accuracy);
    }
    if (outcome.is_lost()) {
        spoil(B.data, A.cols, B.cols, B.col_stride);
    }
    *rank = static_cast<Int>(outcome.rank);
    return conclude(call, outcome, s, std::min(A.rows, A.cols));
}

template <class T>
bool gelss(const Call& call, const Sizes& size, Index nrhs, T* a, Index lda, T* b, Index ldb, Real<T>* s,
           Real<T> rcond, Int* rank, Workspace<T> work)
{
    const Index least = size.small > 0 ? least_for_gelss<T>(size, nrhs) : 1;
    if (!accepts_system(call, size, nrhs, lda, ldb, work.holds(least))) {
        return true;
    }
    work.report(least);
    const Real<T> threshold = std::isless(rcond, 0) ? std::numeric_limits<Real<T>>::epsilon() : rcond;
    return work.is_query() ||
           solve_system(call, column_major(a, size.m, size.n, lda), column_major(b, size.large, nrhs, ldb), s,
                        threshold, rank, Accuracy::Relative);
}

/// lalsd(rwork, uplo, leaf, n, nrhs, d, e, b, ldb, rcond, rank, work) calls the reference's.
template <class T, class Lalsd>
void gelsd(const Call& call, const Sizes& size, Index nrhs, T* a, Int lda, T* b, Int ldb, Real<T>* s,
           Real<T> rcond, Int* rank, Workspace<T> work, Real<T>* rwork, Int* iwork, const Lalsd& lalsd)
{
    using R = Real<T>;
    const Index k = size.small;
    const TreeSizes tree(k, nrhs);
    const Index least = k == 0 ? 1 : (is_complex<T> ? (2 + nrhs) * k : 3 * k + tree.reals);
    if (!accepts_system(call, size, nrhs, lda, ldb, work.holds(least))) {
        return;
    }
    const Matrix<T> A = column_major(a, size.m, size.n, lda);
    const Matrix<T> B = column_major(b, size.large, nrhs, ldb);
    if (std::islessequal(rcond, 0) || std::isgreaterequal(rcond, 1)) {
        rcond = std::numeric_limits<R>::epsilon() / 2;
    }
    if (!work.is_query() && !solve_system(call, A, B, s, rcond, rank, Accuracy::Absolute)) {
        R* const e = is_complex<T> ? rwork : reinterpret_cast<R*>(work.work);
        T* const tau = work.work + (is_complex<T> ? 0 : k);
        const auto solve = [&](const spectral::Bidiagonal<R>& bidiagonal, const Matrix<T>& C) {
            const Int sizes[] = {TreeSizes::leaf, static_cast<Int>(k), static_cast<Int>(nrhs)};
            lalsd(e + k, bidiagonal.uplo == Uplo::Upper ? "U" : "L", &sizes[0], &sizes[1], &sizes[2], s, e,
                  C.data, &ldb, &rcond, rank, tau + 2 * k);
            return spectral::Outcome{Ending::Finished, *call.info, *rank};
        };
        const spectral::Outcome outcome = spectral::solve_unblocked(A, B, s, rcond, e, tau, solve);
        *rank = static_cast<Int>(outcome.rank);
        conclude(call, outcome, s, k);
    }
    work.report(least);
    // The reference's size counts the longer side of a wide matrix.
    Workspace<R>{rwork, 0}.report(tree.reals_if_complex + (size.large - size.m) * (1 + nrhs));
    iwork[0] = static_cast<Int>(tree.integers);
}

template <class T>
void gebrd(const Call& call, const Sizes& size, T* a, Index lda, Real<T>* d, Real<T>* e, T* tauq, T* taup,
           Workspace<T> work)
{
    if (call.accepts(Arg{1, size.m >= 0}, Arg{2, size.n >= 0}, Arg{4, call.fits(lda, size.m, size.n)},
                     Arg{10, work.holds(size.small > 0 ? size.large : 1)}) &&
        work.answer(size.large) && size.small > 0) {
        spectral::gebrd(column_major(a, size.m, size.n, lda), d, e, tauq, taup);
    }
}

/// Reports a failure if it is not.
template <class R>
bool is_finite(const Call& call, const spectral::Bidiagonal<R>& B)
{
    const auto is_number = [](R x) { return std::isfinite(x); };
    return B.n == 0 ||
           (std::all_of(B.d, B.d + B.n, is_number) && std::all_of(B.e, B.e + B.n - 1, is_number)) ||
           !conclude(call, {Ending::MetNan}, B.d, B.n);
}

template <class T>
void bdsqr(const Call& call, Flag<Uplo> uplo, Index n, Index ncvt, Index nru, Index ncc, Real<T>* d,
           Real<T>* e, T* vt, Index ldvt, T* u, Index ldu, T* c, Index ldc)
{
    const spectral::Bidiagonal<Real<T>> B{n, d, e, uplo.value};
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, ncvt >= 0}, Arg{4, nru >= 0},
                     Arg{5, ncc >= 0}, Arg{9, call.fits(ldvt, ncvt > 0 ? n : 0, ncvt)},
                     Arg{11, call.fits(ldu, nru, n)}, Arg{13, call.fits(ldc, ncc > 0 ? n : 0, ncc)}) &&
        is_finite(call, B)) {
        *call.info = static_cast<Int>(spectral::iterate_qr<T>(
            B, {column_major(u, nru, n, ldu), column_major(c, n, ncc, ldc).transposed(),
                column_major(vt, n, ncvt, ldvt).transposed()}));
    }
}

/// The compact form of the vectors is the reference's own.
template <class R>
bool bdsdc(const Call& call, Flag<Uplo> uplo, char job, Index n, R* d, R* e, R* u, Index ldu, R* vt,
           Index ldvt)
{
    const spectral::Bidiagonal<R> B{n, d, e, uplo.value};
    const Index rows = job == 'I' ? n : 0;
    if (!call.accepts(Arg{1, uplo.legal}, Arg{2, job == 'N' || job == 'P' || job == 'I'}, Arg{3, n >= 0},
                      Arg{7, call.fits(ldu, rows, n)}, Arg{9, call.fits(ldvt, rows, n)}) ||
        !is_finite(call, B)) {
        return true;
    }
    if (job == 'P') {
        return false;
    }
    const Matrix<R> V = column_major(vt, rows, rows, ldvt);
    *call.info = static_cast<Int>(
        spectral::bidiagonal_svd<R>(B, {column_major(u, rows, rows, ldu)}, {V}, Accuracy::Absolute));
    blas::imatcopy(R(1), V.transposed(), V);
    return true;
}

} // namespace

// Only the complex routines have `rwork`.
#define MORSE_RWORK_REAL(...)
#define MORSE_RWORK_COMPLEX(...) , __VA_ARGS__
#define MORSE_RWORK_OR_REAL(otherwise) otherwise
#define MORSE_RWORK_OR_COMPLEX(otherwise) rwork

#define MORSE_GESVD_PARAMETERS(T, KIND)                                                                      \
    In<char> jobu, In<char> jobvt, In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> s, Out<T> u,    \
        In<Int> ldu, Out<T> vt, In<Int> ldvt, Out<T> work,                                                   \
        In<Int> lwork MORSE_RWORK_##KIND(Out<Real<T>> rwork), Out<Int> info
#define MORSE_GESVD(name, T, KIND)                                                                           \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_GESVD_PARAMETERS(T, KIND), StringLength,            \
                                                   StringLength);                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_GESVD_PARAMETERS(T, KIND))                                    \
    {                                                                                                        \
        if (!gesvd(lapack_call(#name, info), capital(*jobu), capital(*jobvt), {*m, *n}, a, *lda, s, u, *ldu, \
                   vt, *ldvt, {work, *lwork}, MORSE_RWORK_OR_##KIND(work + 1))) {                            \
            morse_reference_##name##_(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work,                  \
                                      lwork MORSE_RWORK_##KIND(rwork), info, 1, 1);                          \
        }                                                                                                    \
    }
MORSE_FOR_REAL(MORSE_GESVD, gesvd, REAL)
MORSE_FOR_COMPLEX(MORSE_GESVD, gesvd, COMPLEX)

#define MORSE_GESDD_PARAMETERS(T, KIND)                                                                      \
    In<char> jobz, In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> s, Out<T> u, In<Int> ldu,       \
        Out<T> vt, In<Int> ldvt, Out<T> work, In<Int> lwork MORSE_RWORK_##KIND(Out<Real<T>> rwork),          \
        Out<Int> iwork, Out<Int> info
#define MORSE_GESDD(name, T, KIND)                                                                           \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_GESDD_PARAMETERS(T, KIND), StringLength);           \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_GESDD_PARAMETERS(T, KIND))                                    \
    {                                                                                                        \
        if (!gesdd(lapack_call(#name, info), capital(*jobz), {*m, *n}, a, *lda, s, u, *ldu, vt, *ldvt,       \
                   {work, *lwork})) {                                                                        \
            morse_reference_##name##_(jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work,                         \
                                      lwork MORSE_RWORK_##KIND(rwork), iwork, info, 1);                      \
        }                                                                                                    \
    }
MORSE_FOR_REAL(MORSE_GESDD, gesdd, REAL)
MORSE_FOR_COMPLEX(MORSE_GESDD, gesdd, COMPLEX)

#define MORSE_SYSTEM_PARAMETERS(T, KIND)                                                                     \
    In<Int> m, In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda, Out<T> b, In<Int> ldb, Out<Real<T>> s,        \
        In<Real<T>> rcond, Out<Int> rank, Out<T> work, In<Int> lwork MORSE_RWORK_##KIND(Out<Real<T>> rwork)
#define MORSE_GELSS(name, T, KIND)                                                                           \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_SYSTEM_PARAMETERS(T, KIND), Out<Int> info);         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_SYSTEM_PARAMETERS(T, KIND), Out<Int> info)                    \
    {                                                                                                        \
        if (!gelss(lapack_call(#name, info), {*m, *n}, *nrhs, a, *lda, b, *ldb, s, *rcond, rank,             \
                   {work, *lwork})) {                                                                        \
            morse_reference_##name##_(m, n, nrhs, a, lda, b, ldb, s, rcond, rank, work,                      \
                                      lwork MORSE_RWORK_##KIND(rwork), info);                                \
        }                                                                                                    \
    }
MORSE_FOR_REAL(MORSE_GELSS, gelss, REAL)
MORSE_FOR_COMPLEX(MORSE_GELSS, gelss, COMPLEX)

#define MORSE_GELSD(name, T, KIND, lalsd)                                                                    \
    extern "C" void MORSE_FORTRAN(lalsd)(                                                                    \
        In<char>, In<Int>, In<Int>, In<Int>, Out<Real<T>>, Out<Real<T>>, Out<T>, In<Int>, In<Real<T>>,       \
        Out<Int>, Out<T> MORSE_RWORK_##KIND(Out<Real<T>>), Out<Int>, Out<Int>, StringLength);                \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_SYSTEM_PARAMETERS(T, KIND), Out<Int> iwork, Out<Int> info)    \
    {                                                                                                        \
        gelsd(lapack_call(#name, info), {*m, *n}, *nrhs, a, *lda, b, *ldb, s, *rcond, rank, {work, *lwork},  \
              MORSE_RWORK_OR_##KIND(nullptr), iwork,                                                         \
              [=]([[maybe_unused]] Out<Real<T>> reals, auto... first) {                                      \
                  MORSE_FORTRAN(lalsd)(first... MORSE_RWORK_##KIND(reals), iwork, info, 1);                  \
              });                                                                                            \
    }
MORSE_GELSD(sgelsd, float, REAL, slalsd)
MORSE_GELSD(dgelsd, double, REAL, dlalsd)
MORSE_GELSD(cgelsd, ComplexFloat, COMPLEX, clalsd)
MORSE_GELSD(zgelsd, ComplexDouble, COMPLEX, zlalsd)

#define MORSE_GEBRD(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> d,        \
                                         Out<Real<T>> e, Out<T> tauq, Out<T> taup, Out<T> work,              \
                                         In<Int> lwork, Out<Int> info)                                       \
    {                                                                                                        \
        gebrd(lapack_call(#name, info), {*m, *n}, a, *lda, d, e, tauq, taup, {work, *lwork});                \
    }
MORSE_FOR_ALL(MORSE_GEBRD, gebrd)

#define MORSE_BDSQR(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> ncvt, In<Int> nru, In<Int> ncc,   \
                                         Out<Real<T>> d, Out<Real<T>> e, Out<T> vt, In<Int> ldvt, Out<T> u,  \
                                         In<Int> ldu, Out<T> c, In<Int> ldc, Out<Real<T>> /*work*/,          \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        bdsqr(lapack_call(#name, info), uplo_flag(uplo), *n, *ncvt, *nru, *ncc, d, e, vt, *ldvt, u, *ldu, c, \
              *ldc);                                                                                         \
    }
MORSE_FOR_ALL(MORSE_BDSQR, bdsqr)

#define MORSE_BDSDC_PARAMETERS(R)                                                                            \
    In<char> uplo, In<char> compq, In<Int> n, Out<R> d, Out<R> e, Out<R> u, In<Int> ldu, Out<R> vt,          \
        In<Int> ldvt, Out<R> q, Out<Int> iq, Out<R> work, Out<Int> iwork, Out<Int> info
#define MORSE_BDSDC(name, R)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_BDSDC_PARAMETERS(R), StringLength, StringLength);   \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_BDSDC_PARAMETERS(R))                                          \
    {                                                                                                        \
        if (!bdsdc(lapack_call(#name, info), uplo_flag(uplo), capital(*compq), *n, d, e, u, *ldu, vt,        \
                   *ldvt)) {                                                                                 \
            morse_reference_##name##_(uplo, compq, n, d, e, u, ldu, vt, ldvt, q, iq, work, iwork, info, 1,   \
                                      1);                                                                    \
        }                                                                                                    \
    }
MORSE_FOR_REAL(MORSE_BDSDC, bdsdc)

} // namespace morse::interface
