// The reference's ?laein, the step of ?hsein, accepts whatever its first starting vector gives, even when
// that is nearly orthogonal to the one needed. So a large residual gets a few other starts.
#include "core/scratch.hpp"
#include "interface/guard.hpp"
#include "spectral/nonsymmetric/inverse_iteration.hpp"

namespace morse::interface {
namespace {

/// solve(is_fresh, x, y, info) calls the reference. `y` is a real matrix's imaginary part.
template <class T, class Solve>
void laein(const Solve& solve, bool is_right, Int is_fresh, const Matrix<const T>& H,
           std::complex<Real<T>> value, T* x, T* y, Real<T> rounding_error, Int* info)
{
    solve(&is_fresh, x, y, info);
    const Scratch<T> memory(3 * H.rows);
    if (H.rows < 2 || is_fresh == 0 || *info != 0 || !memory) {
        return;
    }
    const spectral::nonsymmetric::Eigenpair<T> pair{is_right ? Band<const T>{H, 1, H.cols}
                                                             : Band<const T>{H, 1, H.cols}.adjoint(),
                                                    is_right ? value : conjugate(value), x, y};
    spectral::nonsymmetric::restart_if_poor<T>(pair, rounding_error, memory.data(),
                                               [&](T* other_x, T* other_y) {
                                                   const Int no = 0;
                                                   Int failed = 0;
                                                   solve(&no, other_x, other_y, &failed);
                                                   return failed == 0;
                                               });
}

} // namespace

#define MORSE_REAL_LAEIN(name, T)                                                                            \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, In<Int>, In<Int>, In<T>, In<Int>, In<T>, In<T>,  \
                                                   Out<T>, Out<T>, Out<T>, In<Int>, Out<T>, In<T>, In<T>,    \
                                                   In<T>, Out<Int>);                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> rightv, In<Int> noinit, In<Int> n, In<T> h, In<Int> ldh,    \
                                         In<T> wr, In<T> wi, Out<T> vr, Out<T> vi, Out<T> b, In<Int> ldb,    \
                                         Out<T> work, In<T> eps3, In<T> smlnum, In<T> bignum, Out<Int> info) \
    {                                                                                                        \
        const auto solve = [=](In<Int> fresh, Out<T> x, Out<T> y, Out<Int> failed) {                         \
            morse_reference_##name##_(rightv, fresh, n, h, ldh, wr, wi, x, y, b, ldb, work, eps3, smlnum,    \
                                      bignum, failed);                                                       \
        };                                                                                                   \
        laein<T>(solve, *rightv != 0, *noinit, column_major(h, *n, *n, *ldh), {*wr, *wi}, vr, vi, *eps3,     \
                 info);                                                                                      \
    }
MORSE_FOR_REAL(MORSE_REAL_LAEIN, laein)

#define MORSE_COMPLEX_LAEIN(name, T)                                                                         \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, In<Int>, In<Int>, In<T>, In<Int>, In<T>, Out<T>, \
                                                   Out<T>, In<Int>, Out<Real<T>>, In<Real<T>>, In<Real<T>>,  \
                                                   Out<Int>);                                                \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> rightv, In<Int> noinit, In<Int> n, In<T> h, In<Int> ldh,    \
                                         In<T> w, Out<T> v, Out<T> b, In<Int> ldb, Out<Real<T>> rwork,       \
                                         In<Real<T>> eps3, In<Real<T>> smlnum, Out<Int> info)                \
    {                                                                                                        \
        const auto solve = [=](In<Int> fresh, Out<T> x, Out<T> /*y*/, Out<Int> failed) {                     \
            morse_reference_##name##_(rightv, fresh, n, h, ldh, w, x, b, ldb, rwork, eps3, smlnum, failed);  \
        };                                                                                                   \
        laein<T>(solve, *rightv != 0, *noinit, column_major(h, *n, *n, *ldh), *w, v, nullptr, *eps3, info);  \
    }
MORSE_FOR_COMPLEX(MORSE_COMPLEX_LAEIN, laein)

} // namespace morse::interface
