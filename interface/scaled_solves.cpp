// ?latrs, in which the condition estimates spend their time. The reference bounds the growth beforehand,
// which for most large matrices sends it down a slow, careful path. We solve first, and leave to it only what
// needs scaling.
#include "interface/call.hpp"
#include "interface/guard.hpp"
#include "lapack/unscaled_solve.hpp"

namespace morse::interface {
namespace {

/// Below it, setting the floating-point environment aside costs more than the careful path.
constexpr Index least_order = 16;

template <class T>
void latrs(auto& reference, In<char> uplo, In<char> trans, In<char> diag, In<char> normin, In<Int> n, In<T> a,
           In<Int> lda, Out<T> x, Out<Real<T>> scale, Out<Real<T>> cnorm, Out<Int> info)
{
    const Call call = fortran_call("latrs");
    const Flag<Uplo> half = uplo_flag(uplo);
    const Flag<Op> op = op_flag(trans);
    const Flag<Diag> unit = diag_flag(diag);
    const bool is_legal =
        half.legal && op.legal && unit.legal && (is(normin, 'Y') || is(normin, 'N')) && *lda >= *n;
    if (!is_legal || *n < least_order ||
        !lapack::solve_unless_large<T>(flipped_if(op.value.transpose, half.value), unit.value,
                                       call.matrix(a, *n, *n, *lda, op.value), {x, *n, 1})) {
        reference(uplo, trans, diag, normin, n, a, lda, x, scale, cnorm, info, 1, 1, 1, 1);
        return;
    }
    if (is(normin, 'N')) {
        lapack::off_diagonal_norms(half.value, call.matrix(a, *n, *n, *lda), cnorm);
    }
    *scale = 1;
    *info = 0;
}

} // namespace

#define MORSE_LATRS_PARAMETERS(T)                                                                            \
    In<char> uplo, In<char> trans, In<char> diag, In<char> normin, In<Int> n, In<T> a, In<Int> lda,          \
        Out<T> x, Out<Real<T>> scale, Out<Real<T>> cnorm, Out<Int> info
#define MORSE_LATRS(name, T)                                                                                 \
    MORSE_REFERENCE void morse_reference_##name##_(MORSE_LATRS_PARAMETERS(T), StringLength, StringLength,    \
                                                   StringLength, StringLength);                              \
    MORSE_ENTRY void MORSE_FORTRAN(name)(MORSE_LATRS_PARAMETERS(T))                                          \
    {                                                                                                        \
        latrs<T>(morse_reference_##name##_, uplo, trans, diag, normin, n, a, lda, x, scale, cnorm, info);    \
    }
MORSE_FOR_ALL(MORSE_LATRS, latrs)

} // namespace morse::interface
