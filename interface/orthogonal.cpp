// LAPACK's QR, LQ and least-squares routines, with their LAPACKE forms.
// LQ is QR of the transposed view, with the conjugates of its tau.
#include "tile/orthogonal.hpp"
#include "interface/pivots.hpp"
#include "interface/workspace.hpp"
#include "lapack/householder.hpp"

namespace morse::interface {

MORSE_FALLBACK(geqp3)

namespace {

/// Whether the reflections lie in the columns of an array, as for QR, or in its rows.
enum class Stored : unsigned char { Columns, Rows };

/// The array as the matrix whose columns hold the reflections.
template <class T>
Matrix<T> by_reflections(const Call& call, Stored stored, T* a, Index m, Index n, Index lda)
{
    const bool by_rows = stored == Stored::Rows;
    return call.matrix(a, by_rows ? n : m, by_rows ? m : n, lda, {by_rows, false});
}

/// A real matrix has no adjoint here, and a complex one no transpose.
template <class T>
Flag<lapack::Form> form_flag(char trans)
{
    const bool is_adjoint = is(&trans, is_complex<T> ? 'C' : 'T');
    return {is_adjoint ? lapack::Form::Adjoint : lapack::Form::Plain, is_adjoint || is(&trans, 'N')};
}

template <class T>
void geqrf(const Call& call, Stored stored, Index m, Index n, T* a, Index lda, T* tau, Workspace<T> work)
{
    const Matrix<T> A = by_reflections(call, stored, a, m, n, lda);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{4, call.fits(lda, m, n)},
                     Arg{7, work.holds(A.rows > 0 ? A.cols : 1)}) &&
        work.answer(A.cols) && !A.empty()) {
        *call.info = static_cast<Int>(tile::geqrf(stored == Stored::Columns ? "geqrf" : "gelqf", A, tau));
        for (Index j = 0; is_complex<T> && stored == Stored::Rows && j < std::min(m, n); ++j) {
            tau[j] = conjugate(tau[j]);
        }
    }
}

template <class T>
void geqrt(const Call& call, Index m, Index n, Index nb, T* a, Index lda, T* t, Index ldt, T* work)
{
    const Index k = std::min(m, n);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{3, nb >= 1 && (nb <= k || k <= 0)},
                     Arg{5, call.fits(lda, m, n)}, Arg{7, call.row_major() || ldt >= nb}) &&
        k > 0) {
        const Matrix<T> A = call.matrix(a, m, n, lda);
        *call.info = static_cast<Int>(tile::geqrf("geqrt", A, work));
        for (Index j = 0; j < k; j += nb) {
            const Index count = std::min(nb, k - j);
            lapack::larft<T>({A.block(j, j, m - j, count), lapack::Direction::Forward}, work + j,
                             call.matrix(t, nb, k, ldt).block(0, j, count, count));
        }
    }
}

template <class T>
void orgqr(const Call& call, Stored stored, Index m, Index n, Index k, T* a, Index lda, const T* tau,
           Workspace<T> work)
{
    const Matrix<T> A = by_reflections(call, stored, a, m, n, lda);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, A.cols >= 0 && A.cols <= A.rows}, Arg{3, k >= 0 && k <= A.cols},
                     Arg{5, call.fits(lda, m, n)}, Arg{8, work.holds(A.cols)}) &&
        work.answer(A.cols) && !A.empty()) {
        tile::orgqr<T>({A.col_range(0, k), tau, stored == Stored::Rows}, A);
    }
}

/// A product from the right is one from the left, on the transposed view.
template <class T>
void ormqr(const Call& call, Stored stored, char side, char trans, Index m, Index n, Index k, const T* a,
           Index lda, const T* tau, T* c, Index ldc, Workspace<T> work)
{
    const bool is_left = is(&side, 'L');
    const bool is_lq = stored == Stored::Rows;
    const Flag<lapack::Form> form = form_flag<T>(trans);
    const Matrix<T> C = is_left ? call.matrix(c, m, n, ldc) : call.matrix(c, m, n, ldc).transposed();
    if (call.accepts(Arg{1, side_flag(&side).legal}, Arg{2, form.legal}, Arg{3, m >= 0}, Arg{4, n >= 0},
                     Arg{5, k >= 0 && k <= C.rows}, Arg{7, call.fits(lda, C.rows, k, {is_lq, false})},
                     Arg{10, call.fits(ldc, m, n)}, Arg{12, work.holds(C.cols)}) &&
        work.answer(C.cols)) {
        const lapack::Orthogonal<T> Q{call.matrix(a, C.rows, k, lda, {is_lq, false}), tau, is_lq};
        const bool is_transposed = is_left == is_lq;
        const bool is_adjoint = (form.value == lapack::Form::Adjoint) != is_transposed;
        *call.info =
            static_cast<Int>(tile::ormqr(is_complex<T> && is_transposed ? Q.conjugated() : Q,
                                         is_adjoint ? lapack::Form::Adjoint : lapack::Form::Plain, C));
    }
}

template <class T>
void geqp3(const Call& call, Index m, Index n, T* a, Index lda, Int* jpvt, T* tau, Workspace<T> work,
           Real<T>* norms)
{
    const Index least = std::min(m, n) > 0 ? (is_complex<T> ? n : 3 * n) + 1 : 1;
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{4, call.fits(lda, m, n)},
                     Arg{8, work.holds(least)})) {
        if (!fits_a_pivot(n)) {
            return is_complex<T>
                       ? geqp3_fallback.run<T>(call, m, n, a, lda, jpvt, tau, work.work, work.size, norms)
                       : geqp3_fallback.run<T>(call, m, n, a, lda, jpvt, tau, work.work, work.size);
        }
        if (!work.is_query()) {
            const NewPivots order(jpvt, n);
            *call.info = static_cast<Int>(
                tile::geqp3(column_major(a, m, n, lda), order.with_zeros_kept(), tau, norms));
        }
        work.answer(least);
    }
}

template <class T>
void gels(const Call& call, char trans, Index m, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb,
          Workspace<T> work)
{
    const Flag<lapack::Form> form = form_flag<T>(trans);
    const Index rows = std::max(m, n);
    const Index least = std::min(m, n) + std::max(std::min(m, n), nrhs);
    if (call.accepts(Arg{1, form.legal}, Arg{2, m >= 0}, Arg{3, n >= 0}, Arg{4, nrhs >= 0},
                     Arg{6, call.fits(lda, m, n)}, Arg{8, call.fits(ldb, rows, nrhs)},
                     Arg{10, work.holds(least)})) {
        if (!work.is_query()) {
            *call.info = static_cast<Int>(tile::gels(call.matrix(a, m, n, lda), form.value,
                                                     call.matrix(b, rows, nrhs, ldb), work.work));
        }
        work.answer(least);
    }
}

template <class T>
Int geqrf(const LapackeCall& c, Stored stored, Index m, Index n, T* a, Index lda, T* tau, Workspace<T> work)
{
    return c.run({{5, lda >= n}},
                 [&](const Call& call) { geqrf(call, stored, m, n, a, c.ld(lda), tau, work); });
}

template <class T>
Int geqrt(const LapackeCall& c, Index m, Index n, Index nb, T* a, Index lda, T* t, Index ldt, T* work)
{
    return c.run({{6, lda >= n}, {8, ldt >= std::min(m, n)}},
                 [&](const Call& call) { geqrt(call, m, n, nb, a, c.ld(lda), t, c.ld(ldt), work); });
}

template <class T>
Int orgqr(const LapackeCall& c, Stored stored, Index m, Index n, Index k, T* a, Index lda, const T* tau,
          Workspace<T> work)
{
    return c.run({{6, lda >= n}},
                 [&](const Call& call) { orgqr(call, stored, m, n, k, a, c.ld(lda), tau, work); });
}

template <class T>
Int ormqr(const LapackeCall& c, Stored stored, char side, char trans, Index m, Index n, Index k, const T* a,
          Index lda, const T* tau, T* x, Index ldx, Workspace<T> work)
{
    const Index order = is(&side, 'L') ? m : n;
    return c.run({{8, lda >= (stored == Stored::Rows ? order : k)}, {11, ldx >= n}}, [&](const Call& call) {
        ormqr(call, stored, side, trans, m, n, k, a, c.ld(lda), tau, x, c.ld(ldx), work);
    });
}

template <class T>
Int gels(const LapackeCall& c, char trans, Index m, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb,
         Workspace<T> work)
{
    return c.run({{7, lda >= n}, {9, ldb >= nrhs}},
                 [&](const Call& call) { gels(call, trans, m, n, nrhs, a, c.ld(lda), b, c.ld(ldb), work); });
}

} // namespace

#define MORSE_GEQRF(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<T> tau,            \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        geqrf(lapack_call(#name, info), stored, *m, *n, a, *lda, tau, {work, *lwork});                       \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int m, Int n, Out<T> a, Int lda, Out<T> tau,        \
                                             Out<T> work, Int lwork)                                         \
    {                                                                                                        \
        return geqrf(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), stored, m, n, a, lda, tau,              \
                     {work, lwork});                                                                         \
    }
MORSE_FOR_ALL(MORSE_GEQRF, geqrf, Stored::Columns)
MORSE_FOR_ALL(MORSE_GEQRF, gelqf, Stored::Rows)

#define MORSE_GEQR2(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<T> tau,            \
                                         Out<T> /*work*/, Out<Int> info)                                     \
    {                                                                                                        \
        geqrf(lapack_call(#name, info), stored, *m, *n, a, *lda, tau, {nullptr, 0});                         \
    }
MORSE_FOR_ALL(MORSE_GEQR2, geqr2, Stored::Columns)
MORSE_FOR_ALL(MORSE_GEQR2, gelq2, Stored::Rows)

#define MORSE_GEQRT(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<Int> nb, Out<T> a, In<Int> lda, Out<T> t,  \
                                         In<Int> ldt, Out<T> work, Out<Int> info)                            \
    {                                                                                                        \
        geqrt(lapack_call(#name, info), *m, *n, *nb, a, *lda, t, *ldt, work);                                \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int m, Int n, Int nb, Out<T> a, Int lda, Out<T> t,  \
                                             Int ldt, Out<T> work)                                           \
    {                                                                                                        \
        return geqrt(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), m, n, nb, a, lda, t, ldt, work);        \
    }
MORSE_FOR_ALL(MORSE_GEQRT, geqrt)

#define MORSE_ORGQR(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<Int> k, Out<T> a, In<Int> lda, In<T> tau,  \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        orgqr(lapack_call(#name, info), stored, *m, *n, *k, a, *lda, tau, {work, *lwork});                   \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int m, Int n, Int k, Out<T> a, Int lda, In<T> tau,  \
                                             Out<T> work, Int lwork)                                         \
    {                                                                                                        \
        return orgqr(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), stored, m, n, k, a, lda, tau,           \
                     {work, lwork});                                                                         \
    }
MORSE_FOR_REAL(MORSE_ORGQR, orgqr, Stored::Columns)
MORSE_FOR_REAL(MORSE_ORGQR, orglq, Stored::Rows)
MORSE_FOR_COMPLEX(MORSE_ORGQR, ungqr, Stored::Columns)
MORSE_FOR_COMPLEX(MORSE_ORGQR, unglq, Stored::Rows)

#define MORSE_ORMQR(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<char> trans, In<Int> m, In<Int> n, In<Int> k,     \
                                         In<T> a, In<Int> lda, In<T> tau, Out<T> c, In<Int> ldc,             \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        ormqr(lapack_call(#name, info), stored, *side, *trans, *m, *n, *k, a, *lda, tau, c, *ldc,            \
              {work, *lwork});                                                                               \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char side, char trans, Int m, Int n, Int k,         \
                                             In<T> a, Int lda, In<T> tau, Out<T> c, Int ldc, Out<T> work,    \
                                             Int lwork)                                                      \
    {                                                                                                        \
        return ormqr(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), stored, side, trans, m, n, k, a, lda,   \
                     tau, c, ldc, {work, lwork});                                                            \
    }
MORSE_FOR_REAL(MORSE_ORMQR, ormqr, Stored::Columns)
MORSE_FOR_REAL(MORSE_ORMQR, ormlq, Stored::Rows)
MORSE_FOR_COMPLEX(MORSE_ORMQR, unmqr, Stored::Columns)
MORSE_FOR_COMPLEX(MORSE_ORMQR, unmlq, Stored::Rows)

#define MORSE_REAL_GEQP3(name, T)                                                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Int> jpvt,         \
                                         Out<T> tau, Out<T> work, In<Int> lwork, Out<Int> info)              \
    {                                                                                                        \
        geqp3(lapack_call(#name, info), *m, *n, a, *lda, jpvt, tau, {work, *lwork}, work);                   \
    }
MORSE_FOR_REAL(MORSE_REAL_GEQP3, geqp3)

#define MORSE_COMPLEX_GEQP3(name, T)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Int> jpvt,         \
                                         Out<T> tau, Out<T> work, In<Int> lwork, Out<Real<T>> rwork,         \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        geqp3(lapack_call(#name, info), *m, *n, a, *lda, jpvt, tau, {work, *lwork}, rwork);                  \
    }
MORSE_FOR_COMPLEX(MORSE_COMPLEX_GEQP3, geqp3)

#define MORSE_GELS(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> m, In<Int> n, In<Int> nrhs, Out<T> a,       \
                                         In<Int> lda, Out<T> b, In<Int> ldb, Out<T> work, In<Int> lwork,     \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        gels(lapack_call(#name, info), *trans, *m, *n, *nrhs, a, *lda, b, *ldb, {work, *lwork});             \
    }                                                                                                        \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char trans, Int m, Int n, Int nrhs, Out<T> a,       \
                                             Int lda, Out<T> b, Int ldb, Out<T> work, Int lwork)             \
    {                                                                                                        \
        return gels(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), trans, m, n, nrhs, a, lda, b, ldb,       \
                    {work, lwork});                                                                          \
    }
MORSE_FOR_ALL(MORSE_GELS, gels)

} // namespace morse::interface
