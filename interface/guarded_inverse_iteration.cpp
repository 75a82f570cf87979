// The reference's ?hsein separates equal eigenvalues by adding a rounding error of H until they differ. It
// never ends on numbers so much larger than H that the sum rounds back.
#include "interface/guard.hpp"

namespace morse::interface {
namespace {

/// The infinity norm of the unreduced block around row k, or of the whole Hessenberg matrix.
template <class T>
Real<T> block_norm(const Matrix<const T>& H, Index k, bool splits)
{
    Index first = splits ? k : 0;
    Index last = splits ? k : H.rows - 1;
    while (first > 0 && H(first, first - 1) != T(0)) {
        --first;
    }
    while (last + 1 < H.rows && H(last + 1, last) != T(0)) {
        ++last;
    }
    Real<T> norm = 0;
    for (Index i = first; i <= last; ++i) {
        Real<T> sum = 0;
        for (Index j = std::max(first, i - 1); j <= last; ++j) {
            sum += std::abs(H(i, j));
        }
        norm = std::max(norm, sum);
    }
    return norm;
}

/// Moves such numbers apart, by steps in their last place. No eigenvalue is among them.
template <class T>
void separate(const char* eigsrc, Index n, const T* h, Index ldh, const Vector<Real<T>>& w)
{
    using R = Real<T>;
    const auto is_near_an_earlier = [&](Index k) {
        const R gap = 2 * std::numeric_limits<R>::epsilon() * std::abs(w[k]);
        Index i = 0;
        while (i < k && !(std::abs(w[i] / 2 - w[k] / 2) < gap / 2)) {
            ++i;
        }
        return i < k;
    };
    for (Index k = 1; k < n && ldh >= n; ++k) {
        if (std::isfinite(w[k]) && is_near_an_earlier(k) &&
            std::abs(w[k]) / R(1.5) > block_norm(column_major(h, n, n, ldh), k, is(eigsrc, 'Q'))) {
            while (is_near_an_earlier(k)) {
                w[k] = std::nextafter(w[k], R(0));
            }
        }
    }
}

} // namespace

#define MORSE_HSEIN_HEAD(T)                                                                                  \
    In<char> side, In<char> eigsrc, In<char> initv, Out<Int> select, In<Int> n, In<T> h, In<Int> ldh
#define MORSE_HSEIN_VECTORS(T)                                                                               \
    Out<T> vl, In<Int> ldvl, Out<T> vr, In<Int> ldvr, In<Int> mm, Out<Int> m, Out<T> work
#define MORSE_HSEIN_TAIL Out<Int> ifaill, Out<Int> ifailr, Out<Int> info

#define MORSE_REAL_HSEIN(name, T)                                                                            \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_HSEIN_HEAD(T), Out<T> wr, In<T> wi,                 \
                                                   MORSE_HSEIN_VECTORS(T), MORSE_HSEIN_TAIL, StringLength,   \
                                                   StringLength, StringLength);                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_HSEIN_HEAD(T), Out<T> wr, In<T> wi, MORSE_HSEIN_VECTORS(T),   \
                                         MORSE_HSEIN_TAIL)                                                   \
    {                                                                                                        \
        separate(eigsrc, *n, h, *ldh, {wr, *n, 1});                                                          \
        morse_reference_##name##_(side, eigsrc, initv, select, n, h, ldh, wr, wi, vl, ldvl, vr, ldvr, mm, m, \
                                  work, ifaill, ifailr, info, 1, 1, 1);                                      \
    }
MORSE_FOR_REAL(MORSE_REAL_HSEIN, hsein)

#define MORSE_COMPLEX_HSEIN(name, T)                                                                         \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_HSEIN_HEAD(T), Out<T> w, MORSE_HSEIN_VECTORS(T),    \
                                                   Out<Real<T>> rwork, MORSE_HSEIN_TAIL, StringLength,       \
                                                   StringLength, StringLength);                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_HSEIN_HEAD(T), Out<T> w, MORSE_HSEIN_VECTORS(T),              \
                                         Out<Real<T>> rwork, MORSE_HSEIN_TAIL)                               \
    {                                                                                                        \
        separate(eigsrc, *n, h, *ldh, {reinterpret_cast<Real<T>*>(w), *n, 2});                               \
        morse_reference_##name##_(side, eigsrc, initv, select, n, h, ldh, w, vl, ldvl, vr, ldvr, mm, m,      \
                                  work, rwork, ifaill, ifailr, info, 1, 1, 1);                               \
    }
MORSE_FOR_COMPLEX(MORSE_COMPLEX_HSEIN, hsein)

} // namespace morse::interface
