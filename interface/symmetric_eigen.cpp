// LAPACK's routines for the eigenvalues of symmetric, Hermitian and tridiagonal matrices.
// Some functions return false if memory is refused. The reference then does the job in the caller's
// workspace.
#include "blas/matrix_copy.hpp"
#include "interface/call.hpp"
#include "interface/guard.hpp"
#include "interface/workspace.hpp"
#include "spectral/symmetric/eigen.hpp"
#include "spectral/symmetric/reduction.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::interface {
namespace {

using spectral::Tridiagonal;
using Status = spectral::EigenResult::Status;

/// The least sizes of a routine's workspaces.
struct Sizes {
    Index work;
    Index reals = 1;
    Index integers = 1;
};

/// Workspaces in the order of the arguments. Those that have no size there are absent.
template <class T>
struct Workspaces {
    int position; ///< Of `lwork`.
    Workspace<T> work;
    Workspace<Int> integers{};
    Workspace<Real<T>> reals{};

    bool is_query() const { return work.is_query() || integers.is_query() || reals.is_query(); }

    /// Checks the sizes, after all other arguments, and reports them. Returns whether there is more to do.
    bool suffice(const Call& call, const Sizes& least) const
    {
        if (!is_query() &&
            !call.accepts(Arg{position, work.holds(least.work)}, Arg{position + 2, reals.holds(least.reals)},
                          Arg{position + (is_complex<T> ? 4 : 2), integers.holds(least.integers)})) {
            return false;
        }
        if (integers.work == nullptr) {
            return work.answer(least.work);
        }
        work.report(least.work);
        reals.report(least.reals);
        integers.work[0] = static_cast<Int>(std::max<Index>(least.integers, 1));
        return !is_query();
    }
};

Flag<bool> vectors_flag(const char* jobz)
{
    return {is(jobz, 'V'), is(jobz, 'V') || is(jobz, 'N')};
}

template <class T>
bool concludes(const Call& call, Status status, Real<T>* w, Index n)
{
    if (status == Status::NotFinite) {
        spoil(w, n);
    }
    *call.info = status == Status::NotFinite || status == Status::Failed ? 1 : 0;
    return status != Status::Refused;
}

bool concludes(const Call& call, std::optional<Index> info)
{
    *call.info = static_cast<Int>(info.value_or(0));
    return info.has_value();
}

template <class T>
Sizes syev_sizes(bool divides, bool has_vectors, Index n)
{
    if (!divides) {
        return {(is_complex<T> ? 2 : 3) * n - 1};
    }
    if (n <= 1) {
        return {1};
    }
    if (!has_vectors) {
        return {(is_complex<T> ? n : 2 * n) + 1, n};
    }
    return {is_complex<T> ? 2 * n + n * n : 1 + 6 * n + 2 * n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
}

/// syev and syevd differ only in their workspaces.
template <class T>
bool syev(const Call& call, const char* jobz, const char* uplo, Index n, T* a, Index lda, Real<T>* w,
          const Workspaces<T>& spaces)
{
    const Flag<bool> vectors = vectors_flag(jobz);
    const Sizes least = syev_sizes<T>(spaces.integers.work != nullptr, vectors.value, n);
    if (!call.accepts(Arg{1, vectors.legal}, Arg{2, uplo_flag(uplo).legal}, Arg{3, n >= 0},
                      Arg{5, call.fits(lda, n, n)}) ||
        !spaces.suffice(call, least) || n == 0) {
        return true;
    }
    const Matrix<T> A = column_major(a, n, n, lda);
    spectral::Spare spare;
    spare.add(spaces.work.work, least.work);
    spare.add(spaces.reals.work, least.reals);
    const auto result = spectral::hermitian_eigen(uplo_flag(uplo).value, A, {.count = n}, w,
                                                  vectors.value ? A : Matrix<T>{}, spare);
    return concludes<T>(call, result.status, w, n);
}

/// The arguments that choose eigenvalues. Only those that `range` names are read.
template <class R>
struct Range {
    const char* range;
    const R* vl;
    const R* vu;
    const Int* il;
    const Int* iu;
    const R* abstol;

    bool is_legal(const Call& call, Index n) const
    {
        const bool by_index = is(range, 'I');
        return call.accepts(Arg{8, !is(range, 'V') || n == 0 || !std::islessequal(*vu, *vl)},
                            Arg{9, !by_index || (*il >= 1 && *il <= std::max<Index>(n, 1))},
                            Arg{10, !by_index || (*iu >= std::min<Index>(n, *il) && *iu <= n)});
    }

    spectral::Selection selection(Index n) const
    {
        const double tolerance = std::isgreater(*abstol, R(0)) ? *abstol : 0;
        if (is(range, 'V')) {
            return {.is_by_value = true, .low = *vl, .high = *vu, .tolerance = tolerance};
        }
        const Index first = is(range, 'I') ? *il - 1 : 0;
        return {.first = first, .count = (is(range, 'I') ? *iu : n) - first, .tolerance = tolerance};
    }
};

/// syevr, which gives the vectors' `supports`, and syevx, which lists `failures`.
template <class T>
bool syevr(const Call& call, const char* jobz, const Range<Real<T>>& range, const char* uplo, Index n, T* a,
           Index lda, Int* m, Real<T>* w, T* z, Index ldz, Int* supports, Int* failures,
           const Workspaces<T>& spaces)
{
    const Flag<bool> vectors = vectors_flag(jobz);
    const Sizes least = spaces.integers.work != nullptr ? Sizes{(is_complex<T> ? 2 : 26) * n, 24 * n, 10 * n}
                                                        : Sizes{n <= 1 ? 1 : (is_complex<T> ? 2 : 8) * n};
    if (!call.accepts(Arg{1, vectors.legal},
                      Arg{2, is(range.range, 'A') || is(range.range, 'V') || is(range.range, 'I')},
                      Arg{3, uplo_flag(uplo).legal}, Arg{4, n >= 0}, Arg{6, call.fits(lda, n, n)}) ||
        !range.is_legal(call, n) || !call.accepts(Arg{15, call.fits(ldz, vectors.value ? n : 1, 1)}) ||
        !spaces.suffice(call, least)) {
        return true;
    }
    *m = 0;
    if (n == 0) {
        return true;
    }
    const spectral::Selection selection = range.selection(n);
    if (std::isunordered(selection.low, selection.high)) {
        return concludes<T>(call, Status::NotFinite, w, n);
    }
    const Matrix<T> A = column_major(a, n, n, lda);
    for (Index j = 0; is_complex<T> && j < n; ++j) {
        // The reference, if it comes to that, reads these imaginary parts.
        A(j, j) = std::real(A(j, j));
    }
    const auto result = spectral::hermitian_eigen(uplo_flag(uplo).value, A, selection, w,
                                                  column_major(vectors.value ? z : nullptr, n, n, ldz));
    *m = static_cast<Int>(result.count);
    if (vectors.value && failures != nullptr) {
        std::fill_n(failures, result.count, 0);
    }
    // LAPACK gives the supports only where all vectors are asked for, and other callers may have no room.
    for (Index j = 0; vectors.value && supports != nullptr && selection.count == n && j < n; ++j) {
        supports[2 * j] = 1;
        supports[2 * j + 1] = static_cast<Int>(n);
    }
    return concludes<T>(call, result.status, w, n);
}

template <class T>
bool sytrd(const Call& call, const char* uplo, Index n, T* a, Index lda, Real<T>* d, Real<T>* e, T* tau,
           Workspace<T> work)
{
    return !call.accepts(Arg{1, uplo_flag(uplo).legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)},
                         Arg{9, work.holds(1)}) ||
           !work.answer(n) || n == 0 ||
           concludes(call, spectral::sytrd(uplo_flag(uplo).value, column_major(a, n, n, lda), d, e, tau));
}

template <class T>
bool orgtr(const Call& call, const char* uplo, Index n, T* a, Index lda, const T* tau, Workspace<T> work)
{
    return !call.accepts(Arg{1, uplo_flag(uplo).legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)},
                         Arg{7, work.holds(n - 1)}) ||
           !work.answer(n - 1) || n == 0 ||
           concludes(call, spectral::orgtr(uplo_flag(uplo).value, column_major(a, n, n, lda), tau));
}

/// A product from the right is one from the left, on the transposed view.
template <class T>
void ormtr(const Call& call, const char* side, const char* uplo, const char* trans, Index m, Index n,
           const T* a, Index lda, const T* tau, T* c, Index ldc, Workspace<T> work)
{
    const bool is_left = is(side, 'L');
    const bool is_adjoint = is(trans, is_complex<T> ? 'C' : 'T');
    const Matrix<T> C = is_left ? column_major(c, m, n, ldc) : column_major(c, m, n, ldc).transposed();
    if (call.accepts(Arg{1, side_flag(side).legal}, Arg{2, uplo_flag(uplo).legal},
                     Arg{3, is_adjoint || is(trans, 'N')}, Arg{4, m >= 0}, Arg{5, n >= 0},
                     Arg{7, call.fits(lda, C.rows, C.rows)}, Arg{10, call.fits(ldc, m, n)},
                     Arg{12, work.holds(C.cols)}) &&
        work.answer(C.cols) && C.cols > 0 && C.rows > 1) {
        concludes(call,
                  spectral::ormtr(uplo_flag(uplo).value, column_major(a, C.rows, C.rows, lda), tau,
                                  is_complex<T> && !is_left,
                                  is_adjoint == is_left ? lapack::Form::Adjoint : lapack::Form::Plain, C));
    }
}

/// The transposed views of upper triangles pose the conjugate problem, in lower ones.
template <class T>
void sygst(const Call& call, Index itype, const char* uplo, Index n, T* a, Index lda, const T* b, Index ldb)
{
    if (call.accepts(Arg{1, itype >= 1 && itype <= 3}, Arg{2, uplo_flag(uplo).legal}, Arg{3, n >= 0},
                     Arg{5, call.fits(lda, n, n)}, Arg{7, call.fits(ldb, n, n)}) &&
        n > 0) {
        const Op op{is(uplo, 'U'), false};
        spectral::sygst(itype != 1, call.matrix(a, n, n, lda, op), call.matrix(b, n, n, ldb, op));
    }
}

/// Whether there is a matrix to work on. One that is not finite is reported.
template <class R>
bool is_workable(const Call& call, const Tridiagonal<R>& A)
{
    const auto is_finite = [](R x) { return std::isfinite(x); };
    if (A.n > 0 && !(std::all_of(A.d, A.d + A.n, is_finite) && std::all_of(A.e, A.e + A.n - 1, is_finite))) {
        concludes<R>(call, Status::NotFinite, A.d, A.n);
    }
    return A.n > 0 && *call.info == 0;
}

template <class R>
void sterf(const Call& call, const Tridiagonal<R>& A)
{
    if (call.accepts(Arg{1, A.n >= 0}) && is_workable(call, A)) {
        *call.info = static_cast<Int>(spectral::sterf(A));
    }
}

template <class T>
Sizes stedc_sizes(const char* compz, Index n)
{
    if (n <= 1 || is(compz, 'N')) {
        return {1};
    }
    if (n <= 25) {
        return {is_complex<T> ? 1 : 2 * (n - 1), 2 * (n - 1)};
    }
    if (is(compz, 'I')) {
        return {is_complex<T> ? 1 : 1 + 4 * n + n * n, 1 + 4 * n + 2 * n * n, 3 + 5 * n};
    }
    const auto levels = static_cast<Index>(std::bit_width(static_cast<std::size_t>(n - 1)));
    const Index reals = 1 + 3 * n + 2 * n * levels + 4 * n * n;
    return {is_complex<T> ? n * n : reals, reals, 6 + 6 * n + 5 * n * levels};
}

/// steqr, or with workspaces stedc.
template <class T>
void steqr(const Call& call, const char* compz, const Tridiagonal<Real<T>>& A, T* z, Index ldz,
           const Workspaces<T>* spaces)
{
    const bool has_vectors = is(compz, 'V') || is(compz, 'I');
    if (!call.accepts(Arg{1, has_vectors || is(compz, 'N')}, Arg{2, A.n >= 0},
                      Arg{6, call.fits(ldz, has_vectors ? A.n : 1, 1)}) ||
        (spaces != nullptr && !spaces->suffice(call, stedc_sizes<T>(compz, A.n))) || !is_workable(call, A)) {
        return;
    }
    const Matrix<T> Z = column_major(z, A.n, A.n, ldz);
    Index info = 0;
    if (!has_vectors) {
        info = spectral::sterf(A);
    } else if (spaces != nullptr) {
        info = is(compz, 'V') ? spectral::stedc_onto(A, Z) : spectral::stedc(A, Z);
    } else {
        if (is(compz, 'I')) {
            blas::set_band(T(0), T(1), whole(Z));
        }
        info = spectral::steqr(A, Z);
    }
    *call.info = static_cast<Int>(info);
}

} // namespace

#define MORSE_LIST(...) __VA_ARGS__
#define MORSE_IF_REAL(...)
#define MORSE_IF_COMPLEX(...) __VA_ARGS__

/// An entry that falls back on the reference, which ignores the lengths of flags that it does not have.
#define MORSE_WITH_FALLBACK(name, parameters, arguments, ...)                                                \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_LIST parameters, Out<Int>, StringLength,            \
                                                   StringLength, StringLength);                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_LIST parameters, Out<Int> info)                               \
    {                                                                                                        \
        if (const Call call = lapack_call(#name, info); !__VA_ARGS__) {                                      \
            morse_reference_##name##_(MORSE_LIST arguments, info, 1, 1, 1);                                  \
        }                                                                                                    \
    }

// IF keeps what only the complex routines have.

#define MORSE_SYEV(name, T, IF)                                                                              \
    MORSE_WITH_FALLBACK(name,                                                                                \
                        (In<char> jobz, In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> w,     \
                         Out<T> work, In<Int> lwork IF(, Out<Real<T>> rwork)),                               \
                        (jobz, uplo, n, a, lda, w, work, lwork IF(, rwork)),                                 \
                        syev<T>(call, jobz, uplo, *n, a, *lda, w, {8, {work, *lwork}}))
MORSE_FOR_REAL(MORSE_SYEV, syev, MORSE_IF_REAL)
MORSE_FOR_COMPLEX(MORSE_SYEV, heev, MORSE_IF_COMPLEX)

#define MORSE_SYEVD(name, T, IF)                                                                             \
    MORSE_WITH_FALLBACK(name,                                                                                \
                        (In<char> jobz, In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> w,     \
                         Out<T> work, In<Int> lwork IF(, Out<Real<T>> rwork, In<Int> lrwork),                \
                         Out<Int> iwork, In<Int> liwork),                                                    \
                        (jobz, uplo, n, a, lda, w, work, lwork IF(, rwork, lrwork), iwork, liwork),          \
                        syev<T>(call, jobz, uplo, *n, a, *lda, w,                                            \
                                {8, {work, *lwork}, {iwork, *liwork} IF(, {rwork, *lrwork})}))
MORSE_FOR_REAL(MORSE_SYEVD, syevd, MORSE_IF_REAL)
MORSE_FOR_COMPLEX(MORSE_SYEVD, heevd, MORSE_IF_COMPLEX)

#define MORSE_SELECTING_PARAMETERS(T)                                                                        \
    In<char> jobz, In<char> range, In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, In<Real<T>> vl,          \
        In<Real<T>> vu, In<Int> il, In<Int> iu, In<Real<T>> abstol, Out<Int> m, Out<Real<T>> w, Out<T> z,    \
        In<Int> ldz
#define MORSE_SELECTING_ARGUMENTS jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, m, w, z, ldz

#define MORSE_SYEVR(name, T, IF)                                                                             \
    MORSE_WITH_FALLBACK(                                                                                     \
        name,                                                                                                \
        (MORSE_SELECTING_PARAMETERS(T), Out<Int> isuppz, Out<T> work,                                        \
         In<Int> lwork IF(, Out<Real<T>> rwork, In<Int> lrwork), Out<Int> iwork, In<Int> liwork),            \
        (MORSE_SELECTING_ARGUMENTS, isuppz, work, lwork IF(, rwork, lrwork), iwork, liwork),                 \
        syevr<T>(call, jobz, {range, vl, vu, il, iu, abstol}, uplo, *n, a, *lda, m, w, z, *ldz, isuppz,      \
                 nullptr, {18, {work, *lwork}, {iwork, *liwork} IF(, {rwork, *lrwork})}))
MORSE_FOR_REAL(MORSE_SYEVR, syevr, MORSE_IF_REAL)
MORSE_FOR_COMPLEX(MORSE_SYEVR, heevr, MORSE_IF_COMPLEX)

#define MORSE_SYEVX(name, T, IF)                                                                             \
    MORSE_WITH_FALLBACK(name,                                                                                \
                        (MORSE_SELECTING_PARAMETERS(T), Out<T> work, In<Int> lwork IF(, Out<Real<T>> rwork), \
                         Out<Int> iwork, Out<Int> ifail),                                                    \
                        (MORSE_SELECTING_ARGUMENTS, work, lwork IF(, rwork), iwork, ifail),                  \
                        syevr<T>(call, jobz, {range, vl, vu, il, iu, abstol}, uplo, *n, a, *lda, m, w, z,    \
                                 *ldz, nullptr, ifail, {17, {work, *lwork}}))
MORSE_FOR_REAL(MORSE_SYEVX, syevx, MORSE_IF_REAL)
MORSE_FOR_COMPLEX(MORSE_SYEVX, heevx, MORSE_IF_COMPLEX)

#define MORSE_SYTRD(name, T)                                                                                 \
    MORSE_WITH_FALLBACK(name,                                                                                \
                        (In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Real<T>> d, Out<Real<T>> e,    \
                         Out<T> tau, Out<T> work, In<Int> lwork),                                            \
                        (uplo, n, a, lda, d, e, tau, work, lwork),                                           \
                        sytrd<T>(call, uplo, *n, a, *lda, d, e, tau, {work, *lwork}))
MORSE_FOR_REAL(MORSE_SYTRD, sytrd)
MORSE_FOR_COMPLEX(MORSE_SYTRD, hetrd)

#define MORSE_ORGTR(name, T)                                                                                 \
    MORSE_WITH_FALLBACK(                                                                                     \
        name, (In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, In<T> tau, Out<T> work, In<Int> lwork),      \
        (uplo, n, a, lda, tau, work, lwork), orgtr<T>(call, uplo, *n, a, *lda, tau, {work, *lwork}))
MORSE_FOR_REAL(MORSE_ORGTR, orgtr)
MORSE_FOR_COMPLEX(MORSE_ORGTR, ungtr)

#define MORSE_ORMTR(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<char> uplo, In<char> trans, In<Int> m, In<Int> n, \
                                         In<T> a, In<Int> lda, In<T> tau, Out<T> c, In<Int> ldc,             \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        ormtr<T>(lapack_call(#name, info), side, uplo, trans, *m, *n, a, *lda, tau, c, *ldc,                 \
                 {work, *lwork});                                                                            \
    }
MORSE_FOR_REAL(MORSE_ORMTR, ormtr)
MORSE_FOR_COMPLEX(MORSE_ORMTR, unmtr)

#define MORSE_SYGST(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> itype, In<char> uplo, In<Int> n, Out<T> a, In<Int> lda,     \
                                         In<T> b, In<Int> ldb, Out<Int> info)                                \
    {                                                                                                        \
        sygst(lapack_call(#name, info), *itype, uplo, *n, a, *lda, b, *ldb);                                 \
    }
MORSE_FOR_REAL(MORSE_SYGST, sygst)
MORSE_FOR_COMPLEX(MORSE_SYGST, hegst)

#define MORSE_STERF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> d, Out<T> e, Out<Int> info)                       \
    {                                                                                                        \
        sterf<T>(lapack_call(#name, info), {*n, d, e});                                                      \
    }
MORSE_FOR_REAL(MORSE_STERF, sterf)

#define MORSE_STEQR(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> compz, In<Int> n, Out<Real<T>> d, Out<Real<T>> e,          \
                                         Out<T> z, In<Int> ldz, Out<Real<T>> /*work*/, Out<Int> info)        \
    {                                                                                                        \
        steqr<T>(lapack_call(#name, info), compz, {*n, d, e}, z, *ldz, nullptr);                             \
    }
MORSE_FOR_ALL(MORSE_STEQR, steqr)

#define MORSE_STEDC(name, T, IF)                                                                             \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> compz, In<Int> n, Out<Real<T>> d, Out<Real<T>> e,          \
                                         Out<T> z, In<Int> ldz, Out<T> work,                                 \
                                         In<Int> lwork IF(, Out<Real<T>> rwork, In<Int> lrwork),             \
                                         Out<Int> iwork, In<Int> liwork, Out<Int> info)                      \
    {                                                                                                        \
        const Workspaces<T> spaces{8, {work, *lwork}, {iwork, *liwork} IF(, {rwork, *lrwork})};              \
        steqr<T>(lapack_call(#name, info), compz, {*n, d, e}, z, *ldz, &spaces);                             \
    }
MORSE_FOR_REAL(MORSE_STEDC, stedc, MORSE_IF_REAL)
MORSE_FOR_COMPLEX(MORSE_STEDC, stedc, MORSE_IF_COMPLEX)

} // namespace morse::interface
