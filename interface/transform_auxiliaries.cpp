// LAPACK's reflections and rotations. Only lasr checks its arguments, as in the reference.
#include "interface/call.hpp"
#include "lapack/householder.hpp"
#include "lapack/rotations.hpp"

namespace morse::interface {
namespace {

using lapack::Direction;
using lapack::Planes;

Flag<Direction> direction_flag(const char* flag)
{
    return {is(flag, 'F') ? Direction::Forward : Direction::Backward, is(flag, 'F') || is(flag, 'B')};
}

Flag<Planes> planes_flag(const char* flag)
{
    if (is(flag, 'V')) {
        return {Planes::Adjacent, true};
    }
    return {is(flag, 'T') ? Planes::WithFirst : Planes::WithLast, is(flag, 'T') || is(flag, 'B')};
}

template <class T>
T larfg(Index n, T* alpha, T* x, Index incx)
{
    return n > 0 ? lapack::larfg(*alpha, vector(x, n - 1, incx)) : T(0);
}

template <class T>
void larf(Side side, Index m, Index n, const T* v, Index incv, T tau, T* c, Index ldc, T* work)
{
    if (side == Side::Left) {
        lapack::larf_left(tau, vector(v, m, incv), column_major(c, m, n, ldc), work);
    } else {
        lapack::larf_right(tau, vector(v, n, incv), column_major(c, m, n, ldc), work);
    }
}

/// k vectors of this length. Stored as rows, they are the adjoint.
template <class T>
lapack::Reflectors<T> reflectors(const char* direct, const char* storev, const T* v, Index length, Index k,
                                 Index ldv)
{
    return {is(storev, 'C') ? column_major(v, length, k, ldv) : column_major(v, k, length, ldv).adjoint(),
            direction_flag(direct).value};
}

template <class T>
void larft(const char* direct, const char* storev, Index n, Index k, const T* v, Index ldv, const T* tau,
           T* t, Index ldt)
{
    if (n > 0 && k > 0) {
        lapack::larft(reflectors(direct, storev, v, n, k, ldv), tau, column_major(t, k, k, ldt));
    }
}

/// C H is the transpose of H^T C^T, and H^T is a block with the conjugate vectors and the transposed factor.
template <class T>
void larfb(Side side, const char* trans, const char* direct, const char* storev, Index m, Index n, Index k,
           const T* v, Index ldv, const T* t, Index ldt, T* c, Index ldc, T* work, Index ldwork)
{
    if (m <= 0 || n <= 0 || k <= 0) {
        return;
    }
    const bool right = side == Side::Right;
    const bool adjoint = !is(trans, 'N');
    const Matrix<T> C = right ? column_major(c, m, n, ldc).transposed() : column_major(c, m, n, ldc);
    lapack::Reflectors<T> H = reflectors(direct, storev, v, C.rows, k, ldv);
    H.V = right ? H.V.conjugated() : H.V;
    const Matrix<const T> factor =
        adjoint ? column_major(t, k, k, ldt).adjoint() : column_major(t, k, k, ldt);
    lapack::larfb(H, flipped_if(adjoint != right, H.factor_uplo()), right ? factor.transposed() : factor, C,
                  column_major(work, C.cols, k, ldwork).transposed());
}

template <class T>
void lasr(const Call& call, Flag<Side> side, Flag<Planes> pivot, Flag<Direction> direct, Index m, Index n,
          const Real<T>* c, const Real<T>* s, T* a, Index lda)
{
    if (call.accepts(Arg{1, side.legal}, Arg{2, pivot.legal}, Arg{3, direct.legal}, Arg{4, m >= 0},
                     Arg{5, n >= 0}, Arg{9, call.fits(lda, m, n)})) {
        const Matrix<T> A = column_major(a, m, n, lda);
        lapack::lasr(pivot.value, direct.value, c, s, side.value == Side::Left ? A.transposed() : A);
    }
}

} // namespace

#define MORSE_LARFG(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> alpha, Out<T> x, In<Int> incx, Out<T> tau)        \
    {                                                                                                        \
        *tau = larfg(*n, alpha, x, *incx);                                                                   \
    }
MORSE_FOR_ALL(MORSE_LARFG, larfg)

#define MORSE_LARF(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<Int> m, In<Int> n, In<T> v, In<Int> incv,         \
                                         In<T> tau, Out<T> c, In<Int> ldc, Out<T> work)                      \
    {                                                                                                        \
        larf(side_flag(side).value, *m, *n, v, *incv, *tau, c, *ldc, work);                                  \
    }
MORSE_FOR_ALL(MORSE_LARF, larf)

#define MORSE_LARFT(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> direct, In<char> storev, In<Int> n, In<Int> k, In<T> v,    \
                                         In<Int> ldv, In<T> tau, Out<T> t, In<Int> ldt)                      \
    {                                                                                                        \
        larft(direct, storev, *n, *k, v, *ldv, tau, t, *ldt);                                                \
    }
MORSE_FOR_ALL(MORSE_LARFT, larft)

#define MORSE_LARFB(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<char> trans, In<char> direct, In<char> storev,    \
                                         In<Int> m, In<Int> n, In<Int> k, In<T> v, In<Int> ldv, In<T> t,     \
                                         In<Int> ldt, Out<T> c, In<Int> ldc, Out<T> work, In<Int> ldwork)    \
    {                                                                                                        \
        larfb(side_flag(side).value, trans, direct, storev, *m, *n, *k, v, *ldv, t, *ldt, c, *ldc, work,     \
              *ldwork);                                                                                      \
    }
MORSE_FOR_ALL(MORSE_LARFB, larfb)

#define MORSE_LASR(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> side, In<char> pivot, In<char> direct, In<Int> m,          \
                                         In<Int> n, In<Real<T>> c, In<Real<T>> s, Out<T> a, In<Int> lda)     \
    {                                                                                                        \
        lasr(fortran_call(#name), side_flag(side), planes_flag(pivot), direction_flag(direct), *m, *n, c, s, \
             a, *lda);                                                                                       \
    }
MORSE_FOR_ALL(MORSE_LASR, lasr)

} // namespace morse::interface
