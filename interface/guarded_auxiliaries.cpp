// Routines of the reference that Inf or NaN would hang, crash or mislead, and that guards.txt cannot
// describe.
#include <numeric>

#include "interface/guard.hpp"

namespace morse::interface {
namespace {

template <class T>
bool has_nan(const T& x)
{
    return std::isunordered(std::real(x), std::imag(x));
}

/// The reference divides by an infinite `a` one safe factor at a time, for ever.
template <class T>
void rscl(auto& reference, auto& scal, In<Int> n, In<Real<T>> a, Out<T> x, In<Int> incx)
{
    if (std::isinf(*a)) {
        scal(*n, 1 / *a, x, *incx);
    } else {
        reference(n, a, x, incx);
    }
}

/// The reference scales a pair of a zero and a NaN up for ever.
template <class T>
void largv(auto& reference, In<Int> n, Out<T> x, In<Int> incx, Out<T> y, In<Int> incy, Out<Real<T>> c,
           In<Int> incc)
{
    for (Index first = 0; first < *n;) {
        Index end = first;
        while (end < *n && !has_nan(y[end * *incy])) {
            ++end;
        }
        const auto count = static_cast<Int>(end - first);
        reference(&count, x + first * *incx, incx, y + first * *incy, incy, c + first * *incc, incc);
        if (end < *n) {
            spoil(x + end * *incx, 1);
            spoil(y + end * *incy, 1);
            spoil(c + end * *incc, 1);
        }
        first = end + 1;
    }
}

/// If the reference finds no first pivot, it swaps with a row that it never chose.
template <class T>
void getc2(auto& reference, In<Int> n, Out<T> a, In<Int> lda, Out<Int> ipiv, Out<Int> jpiv, Out<Int> info)
{
    if (*n > 1 && has_nan(*a)) {
        spoil(a, *n, *n, *lda);
        std::iota(ipiv, ipiv + *n, 1);
        std::iota(jpiv, jpiv + *n, 1);
        *info = 1;
    } else {
        reference(n, a, lda, ipiv, jpiv, info);
    }
}

/// The reference may take a matrix with NaN for a singular one.
template <class T>
void gecon(auto& reference, In<char> norm, In<Int> n, In<T> a, In<Int> lda, In<Real<T>> anorm,
           Out<Real<T>> rcond, Out<T> work, void* more_work, Out<Int> info)
{
    reference(norm, n, a, lda, anorm, rcond, work, more_work, info, 1);
    for (Index j = 0; *info == 0 && *rcond == 0 && j < *n; ++j) {
        if (std::isnan(*anorm) || std::any_of(a + j * *lda, a + j * *lda + *n, has_nan<T>)) {
            spoil(rcond, 1);
        }
    }
}

} // namespace

#define MORSE_RSCL(name, T, scal)                                                                            \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, In<Real<T>>, Out<T>, In<Int>);                   \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Real<T>> a, Out<T> x, In<Int> incx)                   \
    {                                                                                                        \
        rscl(morse_reference_##name##_, MORSE_CBLAS(scal), n, a, x, incx);                                   \
    }
MORSE_RSCL(srscl, float, sscal)
MORSE_RSCL(drscl, double, dscal)
MORSE_RSCL(csrscl, ComplexFloat, csscal)
MORSE_RSCL(zdrscl, ComplexDouble, zdscal)

#define MORSE_LARGV(name, T)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, Out<T>, In<Int>, Out<T>, In<Int>, Out<Real<T>>,  \
                                                   In<Int>);                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> x, In<Int> incx, Out<T> y, In<Int> incy,          \
                                         Out<Real<T>> c, In<Int> incc)                                       \
    {                                                                                                        \
        largv(morse_reference_##name##_, n, x, incx, y, incy, c, incc);                                      \
    }
MORSE_FOR_COMPLEX(MORSE_LARGV, largv)

#define MORSE_GETC2(name, T)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(In<Int>, Out<T>, In<Int>, Out<Int>, Out<Int>, Out<Int>);  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> a, In<Int> lda, Out<Int> ipiv, Out<Int> jpiv,     \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        getc2(morse_reference_##name##_, n, a, lda, ipiv, jpiv, info);                                       \
    }
MORSE_FOR_ALL(MORSE_GETC2, getc2)

#define MORSE_GECON(name, T)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(In<char>, In<Int>, In<T>, In<Int>, In<Real<T>>,           \
                                                   Out<Real<T>>, Out<T>, void*, Out<Int>, StringLength);     \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> norm, In<Int> n, In<T> a, In<Int> lda, In<Real<T>> anorm,  \
                                         Out<Real<T>> rcond, Out<T> work, void* more_work, Out<Int> info)    \
    {                                                                                                        \
        gecon(morse_reference_##name##_, norm, n, a, lda, anorm, rcond, work, more_work, info);              \
    }
MORSE_FOR_ALL(MORSE_GECON, gecon)

} // namespace morse::interface
