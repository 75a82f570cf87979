// LAPACK's nonsymmetric eigenproblem. A routine that is refused its memory leaves the call to the reference,
// which needs none.
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "interface/call.hpp"
#include "interface/guard.hpp"
#include "interface/workspace.hpp"
#include "spectral/nonsymmetric/balance.hpp"
#include "spectral/nonsymmetric/eigenvectors.hpp"
#include "spectral/nonsymmetric/geev.hpp"
#include "spectral/nonsymmetric/hessenberg.hpp"
#include "spectral/nonsymmetric/largest.hpp"

namespace morse::interface {
namespace {

namespace eigen = spectral::nonsymmetric;
using eigen::Eigenvalues;
using eigen::Span;

template <class R>
Eigenvalues<R> eigenvalues(R* wr, R* wi, Index n)
{
    return {{wr, n, 1}, {wi, n, 1}};
}

template <class R>
Eigenvalues<R> eigenvalues(std::complex<R>* w, Index n)
{
    R* const reals = reinterpret_cast<R*>(w);
    return {{reals, n, 2}, {reals + (n > 0 ? 1 : 0), n, 2}};
}

/// For a matrix that is not finite.
template <class R>
void fail(const Call& call, const Eigenvalues<R>& values)
{
    spoil(values.re.data, 1, values.re.size, values.re.stride);
    spoil(values.im.data, 1, values.im.size, values.im.stride);
    *call.info = static_cast<Int>(values.re.size);
}

/// `ilo` and `ihi`.
struct Bounds {
    Index low;
    Index high;

    Arg low_arg(int position, Index n) const { return {position, low >= 1 && low <= std::max<Index>(n, 1)}; }
    Arg high_arg(int position, Index n) const { return {position, high >= std::min(low, n) && high <= n}; }
    Span span() const { return {low - 1, high}; }
};

/// An array of vectors, which has no rows unless they are wanted.
template <class T>
Matrix<T> vectors(bool is_wanted, T* data, Index n, Index ld)
{
    return column_major(data, is_wanted ? n : 0, n, ld);
}

template <class T>
bool fits(const Matrix<T>& A)
{
    return A.col_stride >= std::max<Index>(A.rows, 1);
}

template <class T>
void gebal(const Call& call, char job, Index n, T* a, Index lda, Int* ilo, Int* ihi, Real<T>* scale)
{
    const Matrix<T> A = column_major(a, n, n, lda);
    const bool permutes = is(&job, 'P') || is(&job, 'B');
    const bool scales = is(&job, 'S') || is(&job, 'B');
    if (call.accepts(Arg{1, permutes || scales || is(&job, 'N')}, Arg{2, n >= 0}, Arg{4, fits(A)})) {
        const Real<T> norm = scales && n > 0 ? eigen::largest_part<T>(A, n) : 0;
        const bool is_usable = std::isfinite(norm);
        const Span active = eigen::balance(A, permutes && is_usable, is_usable ? norm : 0, scale);
        *ilo = static_cast<Int>(active.first + 1);
        *ihi = static_cast<Int>(active.end);
        *call.info = is_usable ? 0 : -3;
    }
}

/// The functions that return a bool return false if the reference must do the work.
template <class T>
bool gehrd(const Call& call, Index n, Bounds bounds, T* a, Index lda, T* tau, Workspace<T> work)
{
    const Matrix<T> A = column_major(a, n, n, lda);
    if (!call.accepts(Arg{1, n >= 0}, bounds.low_arg(2, n), bounds.high_arg(3, n), Arg{5, fits(A)},
                      Arg{8, work.holds(n)}) ||
        !work.answer(n) || n <= 1) {
        return true;
    }
    const Scratch<T> memory(eigen::gehrd_size<T>(n));
    if (memory) {
        eigen::gehrd(A, bounds.span(), tau, memory.data());
    }
    return static_cast<bool>(memory);
}

template <class T>
void orghr(const Call& call, Index n, Bounds bounds, T* a, Index lda, const T* tau, Workspace<T> work)
{
    const Matrix<T> A = column_major(a, n, n, lda);
    const Index reflections = bounds.high - bounds.low;
    if (call.accepts(Arg{1, n >= 0}, bounds.low_arg(2, n), bounds.high_arg(3, n), Arg{5, fits(A)},
                     Arg{8, work.holds(reflections)}) &&
        work.answer(reflections)) {
        eigen::orghr<T>(A, bounds.span(), tau, A);
    }
}

template <class T>
bool hseqr(const Call& call, char job, char compz, Index n, Bounds bounds, T* h, Index ldh,
           const Eigenvalues<Real<T>>& values, T* z, Index ldz, Workspace<T> work)
{
    constexpr int shift = is_complex<T> ? 0 : 1;
    const bool has_vectors = is(&compz, 'I') || is(&compz, 'V');
    const Matrix<T> H = column_major(h, n, n, ldh);
    const Matrix<T> Z = vectors(has_vectors, z, n, ldz);
    if (!call.accepts(Arg{1, is(&job, 'E') || is(&job, 'S')}, Arg{2, has_vectors || is(&compz, 'N')},
                      Arg{3, n >= 0}, bounds.low_arg(4, n), bounds.high_arg(5, n), Arg{7, fits(H)},
                      Arg{10 + shift, fits(Z)}, Arg{12 + shift, work.holds(n)}) ||
        !work.answer(n) || n == 0) {
        return true;
    }
    if (!std::isfinite(eigen::largest_part<T>(H, 1))) {
        fail(call, values);
        return true;
    }
    const Span active = bounds.span();
    const Scratch<T> memory(eigen::hseqr_size<T>(active.size()));
    if (!memory) {
        return false;
    }
    if (is(&compz, 'I')) {
        blas::set_band(T(0), T(1), whole(Z));
    }
    eigen::clear_below_subdiagonal(H);
    const Matrix<T> rows = has_vectors ? Z.row_range(active.first, active.size()) : Z;
    *call.info = static_cast<Int>(eigen::hseqr<T>({H, is(&job, 'S'), rows}, active, memory.data()));
    for (Index k = 0; k < n; ++k) {
        eigen::read_eigenvalues<T>(H, {k, k + 1}, values);
    }
    eigen::read_eigenvalues<T>(H, active, values);
    return true;
}

/// The reference also gets queries, illegal arguments, selected vectors, and a matrix that is not finite.
template <class T>
bool trevc3(char side, char howmny, Index n, const T* t, Index ldt, T* vl, Index ldvl, T* vr, Index ldvr,
            Index mm, Int* m, Workspace<T> work, Index lrwork, Int* info)
{
    const Matrix<const T> S = column_major(t, n, n, ldt);
    const Matrix<T> left = vectors(is(&side, 'L') || is(&side, 'B'), vl, n, ldvl);
    const Matrix<T> right = vectors(is(&side, 'R') || is(&side, 'B'), vr, n, ldvr);
    const bool transforms = is(&howmny, 'B');
    if (left.rows + right.rows <= 0 || !(transforms || is(&howmny, 'A')) || !fits(S) || !fits(left) ||
        !fits(right) || mm < n || work.size < (is_complex<T> ? 2 : 3) * n || lrwork < n) {
        return false;
    }
    const Real<T> norm = eigen::largest_part<T>(S, is_complex<T> ? 0 : 1);
    const Scratch<T> memory(eigen::eigenvectors_size<T>(n, transforms));
    if (!memory || !std::isfinite(norm)) {
        return false;
    }
    for (const eigen::Hand hand : {eigen::Hand::Left, eigen::Hand::Right}) {
        if (const Matrix<T>& V = hand == eigen::Hand::Left ? left : right; V.rows > 0) {
            eigen::find_eigenvectors<T>(S, norm, hand, transforms, V, memory.data());
            if (transforms) {
                eigen::normalize_by_largest<T>(S, V);
            }
        }
    }
    work.answer(n);
    *m = static_cast<Int>(n);
    *info = 0;
    return true;
}

/// After the reference's geev.
template <class T>
void mend(const T* a, Index lda, const Eigenvalues<Real<T>>& values, Int info)
{
    if constexpr (!is_complex<T>) {
        keep_pairs(a, info == 0 ? values.im.size : 0, lda, values.im.data);
    }
}

template <class T>
bool geev(const Call& call, char jobvl, char jobvr, Index n, T* a, Index lda,
          const Eigenvalues<Real<T>>& values, T* vl, Index ldvl, T* vr, Index ldvr, Workspace<T> work)
{
    constexpr int shift = is_complex<T> ? 0 : 1;
    const Matrix<T> A = column_major(a, n, n, lda);
    const Matrix<T> left = vectors(is(&jobvl, 'V'), vl, n, ldvl);
    const Matrix<T> right = vectors(is(&jobvr, 'V'), vr, n, ldvr);
    const bool has_vectors = left.rows + right.rows > 0;
    const Index least = (is_complex<T> ? 2 : 3 + (has_vectors ? 1 : 0)) * n;
    if (!call.accepts(Arg{1, is(&jobvl, 'V') || is(&jobvl, 'N')}, Arg{2, is(&jobvr, 'V') || is(&jobvr, 'N')},
                      Arg{3, n >= 0}, Arg{5, fits(A)}, Arg{8 + shift, fits(left)},
                      Arg{10 + shift, fits(right)}, Arg{12 + shift, work.holds(least)}) ||
        !work.answer(least) || n == 0) {
        return true;
    }
    const Real<T> norm = eigen::largest_part<T>(A, n);
    if (!std::isfinite(norm)) {
        fail(call, values);
        return true;
    }
    const Scratch<T> memory(eigen::geev_size<T>(n, has_vectors));
    if (memory) {
        *call.info = static_cast<Int>(eigen::geev(A, norm, values, left, right, memory.data()));
    }
    return static_cast<bool>(memory);
}

} // namespace

#define MORSE_GEBAL(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> job, In<Int> n, Out<T> a, In<Int> lda, Out<Int> ilo,       \
                                         Out<Int> ihi, Out<Real<T>> scale, Out<Int> info)                    \
    {                                                                                                        \
        gebal(lapack_call(#name, info), *job, *n, a, *lda, ilo, ihi, scale);                                 \
    }
MORSE_FOR_ALL(MORSE_GEBAL, gebal)

#define MORSE_GEHRD(name, T)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, In<Int>, In<Int>, Out<T>, In<Int>, Out<T>,       \
                                                   Out<T>, In<Int>, Out<Int>);                               \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> ilo, In<Int> ihi, Out<T> a, In<Int> lda,         \
                                         Out<T> tau, Out<T> work, In<Int> lwork, Out<Int> info)              \
    {                                                                                                        \
        if (!gehrd(lapack_call(#name, info), *n, {*ilo, *ihi}, a, *lda, tau, {work, *lwork})) {              \
            morse_reference_##name##_(n, ilo, ihi, a, lda, tau, work, lwork, info);                          \
        }                                                                                                    \
    }
MORSE_FOR_ALL(MORSE_GEHRD, gehrd)

#define MORSE_ORGHR(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> ilo, In<Int> ihi, Out<T> a, In<Int> lda,         \
                                         In<T> tau, Out<T> work, In<Int> lwork, Out<Int> info)               \
    {                                                                                                        \
        orghr(lapack_call(#name, info), *n, {*ilo, *ihi}, a, *lda, tau, {work, *lwork});                     \
    }
MORSE_FOR_REAL(MORSE_ORGHR, orghr)
MORSE_FOR_COMPLEX(MORSE_ORGHR, unghr)

// A real routine has two arrays of eigenvalues, and a complex one a real workspace.
#define MORSE_LIST(...) __VA_ARGS__

#define MORSE_HSEQR(name, T, value_parameters, values)                                                       \
    MORSE_REFERENCE void morse_reference_##name##_(In<char>, In<char>, In<Int>, In<Int>, In<Int>, Out<T>,    \
                                                   In<Int>, MORSE_LIST value_parameters, Out<T>, In<Int>,    \
                                                   Out<T>, In<Int>, Out<Int>, StringLength, StringLength);   \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> job, In<char> compz, In<Int> n, In<Int> ilo, In<Int> ihi,  \
                                         Out<T> h, In<Int> ldh, MORSE_LIST value_parameters, Out<T> z,       \
                                         In<Int> ldz, Out<T> work, In<Int> lwork, Out<Int> info)             \
    {                                                                                                        \
        if (!hseqr(lapack_call(#name, info), *job, *compz, *n, {*ilo, *ihi}, h, *ldh,                        \
                   eigenvalues(MORSE_LIST values, *n), z, *ldz, {work, *lwork})) {                           \
            morse_reference_##name##_(job, compz, n, ilo, ihi, h, ldh, MORSE_LIST values, z, ldz, work,      \
                                      lwork, info, 1, 1);                                                    \
        }                                                                                                    \
    }
#define MORSE_REAL_HSEQR(name, T) MORSE_HSEQR(name, T, (Out<T> wr, Out<T> wi), (wr, wi))
#define MORSE_COMPLEX_HSEQR(name, T) MORSE_HSEQR(name, T, (Out<T> w), (w))
MORSE_FOR_REAL(MORSE_REAL_HSEQR, hseqr)
MORSE_FOR_COMPLEX(MORSE_COMPLEX_HSEQR, hseqr)

#define MORSE_TREVC3(name, T, last_parameters, last, real_room)                                              \
    MORSE_REFERENCE void morse_reference_##name##_(                                                          \
        In<char>, In<char>, Out<Int>, In<Int>, Out<T>, In<Int>, Out<T>, In<Int>, Out<T>, In<Int>, In<Int>,   \
        Out<Int>, Out<T>, In<Int>, MORSE_LIST last_parameters, StringLength, StringLength);                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<char> howmny, Out<Int> select, In<Int> n,         \
                                         Out<T> t, In<Int> ldt, Out<T> vl, In<Int> ldvl, Out<T> vr,          \
                                         In<Int> ldvr, In<Int> mm, Out<Int> m, Out<T> work, In<Int> lwork,   \
                                         MORSE_LIST last_parameters)                                         \
    {                                                                                                        \
        if (!trevc3<T>(*side, *howmny, *n, t, *ldt, vl, *ldvl, vr, *ldvr, *mm, m, {work, *lwork},            \
                       *(real_room), info)) {                                                                \
            morse_reference_##name##_(side, howmny, select, n, t, ldt, vl, ldvl, vr, ldvr, mm, m, work,      \
                                      lwork, MORSE_LIST last, 1, 1);                                         \
        }                                                                                                    \
    }
#define MORSE_REAL_TREVC3(name, T) MORSE_TREVC3(name, T, (Out<Int> info), (info), n)
#define MORSE_COMPLEX_TREVC3(name, T)                                                                        \
    MORSE_TREVC3(name, T, (Out<Real<T>> rwork, In<Int> lrwork, Out<Int> info), (rwork, lrwork, info), lrwork)
MORSE_FOR_REAL(MORSE_REAL_TREVC3, trevc3)
MORSE_FOR_COMPLEX(MORSE_COMPLEX_TREVC3, trevc3)

#define MORSE_GEEV(name, T, value_parameters, values, last_parameters, last)                                 \
    MORSE_REFERENCE void morse_reference_##name##_(                                                          \
        In<char>, In<char>, In<Int>, Out<T>, In<Int>, MORSE_LIST value_parameters, Out<T>, In<Int>, Out<T>,  \
        In<Int>, Out<T>, In<Int>, MORSE_LIST last_parameters, StringLength, StringLength);                   \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> jobvl, In<char> jobvr, In<Int> n, Out<T> a, In<Int> lda,   \
                                         MORSE_LIST value_parameters, Out<T> vl, In<Int> ldvl, Out<T> vr,    \
                                         In<Int> ldvr, Out<T> work, In<Int> lwork,                           \
                                         MORSE_LIST last_parameters)                                         \
    {                                                                                                        \
        if (!geev(lapack_call(#name, info), *jobvl, *jobvr, *n, a, *lda, eigenvalues(MORSE_LIST values, *n), \
                  vl, *ldvl, vr, *ldvr, {work, *lwork})) {                                                   \
            morse_reference_##name##_(jobvl, jobvr, n, a, lda, MORSE_LIST values, vl, ldvl, vr, ldvr, work,  \
                                      lwork, MORSE_LIST last, 1, 1);                                         \
            mend(a, *lda, eigenvalues(MORSE_LIST values, *n), *info);                                        \
        }                                                                                                    \
    }
#define MORSE_REAL_GEEV(name, T)                                                                             \
    MORSE_GEEV(name, T, (Out<T> wr, Out<T> wi), (wr, wi), (Out<Int> info), (info))
#define MORSE_COMPLEX_GEEV(name, T)                                                                          \
    MORSE_GEEV(name, T, (Out<T> w), (w), (Out<Real<T>> rwork, Out<Int> info), (rwork, info))
MORSE_FOR_REAL(MORSE_REAL_GEEV, geev)
MORSE_FOR_COMPLEX(MORSE_COMPLEX_GEEV, geev)

} // namespace morse::interface
