// Views of a caller's band and packed arrays.
#pragma once

#include "core/compact_view.hpp"
#include "interface/call.hpp"

namespace morse::interface {

/// op(A), for an m x n band with kl diagonals below the main one and ku above it.
template <class T>
Band<const T> band(const Call& call, const T* a, Index m, Index n, Index kl, Index ku, Index lda, Op op = {})
{
    Band<const T> A = call.row_major() ? column_major_band(a, n, m, ku, kl, lda).transposed()
                                       : column_major_band(a, m, n, kl, ku, lda);
    A.matrix.conj = is_complex<T> && op.conjugate;
    return op.transpose ? A.transposed() : A;
}

/// op(A), for one triangle of a band.
template <class T>
Band<const T> band(const Call& call, const T* a, Uplo uplo, Index n, Index k, Index lda, Op op = {})
{
    return band(call, a, n, n, uplo == Uplo::Lower ? k : 0, uplo == Uplo::Lower ? 0 : k, lda, op);
}

/// op(A), for a packed triangle.
template <class T>
PackedTriangle<T> packed(const Call& call, T* a, Index n, Op op = {})
{
    return {a, n, call.row_major() != op.transpose, is_complex<std::remove_const_t<T>> && op.conjugate};
}

} // namespace morse::interface
