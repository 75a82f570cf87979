// The reference's ?sptrf and ?hptrf choose a pivot out of range once they meet NaN, be it in the matrix or
// the result of an overflow.
#include <numeric>

#include "interface/guard.hpp"

namespace morse::interface {
namespace {

/// A matrix this near overflow is scaled down by as much, which leaves its elements room to grow.
constexpr float headroom = 0x1p24F;

/// Multiplies the block diagonal factor by the headroom. The other does not depend on the scale.
template <class T>
void restore_scale(bool is_upper, Index n, T* ap, const Int* ipiv)
{
    bool ends_pair = false;
    for (Index j = 0, diagonal = 0; j < n; diagonal += is_upper ? j + 2 : n - j, ++j) {
        ap[diagonal] *= headroom;
        if (ipiv[j] < 0 && ends_pair == is_upper) {
            ap[diagonal + (is_upper ? -1 : 1)] *= headroom;
        }
        ends_pair = ipiv[j] < 0 && !ends_pair;
    }
}

template <class T>
void sptrf(auto& reference, Symmetry symmetry, In<char> uplo, In<Int> n, Out<T> ap, Out<Int> ipiv,
           Out<Int> info)
{
    using R = Real<T>;
    Guard guard(false);
    guard.packed(uplo, ap, *n, symmetry);
    if (guard.has_stand_ins()) {
        R* const first = reinterpret_cast<R*>(ap);
        R* const end = first + (uplo_flag(uplo).legal && *n > 1 ? parts<T> * *n * (*n + Index{1}) / 2 : 0);
        const bool is_huge = std::any_of(first, end, [](R x) {
            return std::isgreater(std::abs(x), std::numeric_limits<R>::max() / headroom);
        });
        if (is_huge) {
            std::transform(first, end, first, [](R x) { return x / headroom; });
        }
        reference(uplo, n, ap, ipiv, info, 1);
        if (is_huge) {
            restore_scale(is(uplo, 'U'), *n, ap, ipiv);
        }
    }
    if (guard.must_fail(info)) {
        std::iota(ipiv, ipiv + *n, 1);
        *info = 1;
    }
}

} // namespace

#define MORSE_SPTRF(name, T, symmetry)                                                                       \
    MORSE_REFERENCE void morse_reference_##name##_(In<char>, In<Int>, Out<T>, Out<Int>, Out<Int>,            \
                                                   StringLength);                                            \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> ap, Out<Int> ipiv, Out<Int> info)  \
    {                                                                                                        \
        sptrf(morse_reference_##name##_, symmetry, uplo, n, ap, ipiv, info);                                 \
    }
MORSE_FOR_ALL(MORSE_SPTRF, sptrf, Symmetry::Symmetric)
MORSE_FOR_COMPLEX(MORSE_SPTRF, hptrf, Symmetry::Hermitian)

} // namespace morse::interface
