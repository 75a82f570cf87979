// The eigenproblem of a Hermitian matrix of a constant order, on the stack and with no set-up.
#pragma once

#include "core/scratch.hpp"
#include "spectral/scalar_reflections.hpp"
#include "spectral/symmetric/eigen.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::spectral {

/// As hermitian_eigen(), for a selection by number. Returns false, and does nothing, if the matrix needs
/// scaling or the iteration fails. As in sytrd, an upper triangle is a lower one read backwards.
template <Index N, class T>
[[gnu::noinline]] bool solve_tiny(Uplo uplo, const Matrix<T>& A, const Selection& selection, Real<T>* w,
                                  const Matrix<T>& Z)
{
    using R = Real<T>;
    const bool is_upper = uplo == Uplo::Upper;
    const Matrix<T> lower = is_upper ? A.rows_reversed().cols_reversed() : A;
    StackBuffer<T, 2 * N * N + N> memory;
    const Matrix<T> X = column_major(memory.data(), N, N, N);
    if (!copy_if_moderate<N>(X, [&](Index i, Index j) {
            return i == j ? T(std::real(lower(j, j))) : (i > j ? lower(i, j) : conjugate(lower(j, i)));
        })) {
        return false;
    }
    T* const tau = memory.data() + 2 * N * N;
    R d[N];
    R e[N];
    MORSE_UNROLL_TINY
    for (Index k = 0; k + 1 < N; ++k) {
        const Index m = N - k - 1;
        d[k] = std::real(X(k, k));
        e[k] = clear_column(X.block(k + 1, k, m, m + 1), tau[k]);
        const lapack::Orthogonal<T> H{X.block(k + 1, k, m, 1), tau + k};
        apply_by_scalars(H.conjugated(), lapack::Form::Adjoint, X.block(k + 1, k + 1, m, m).transposed());
    }
    d[N - 1] = std::real(X(N - 1, N - 1));

    const Matrix<T> Q = column_major(X.data + N * N, N, N, N);
    if (Z.data != nullptr) {
        form_by_scalars<T>({X.block(1, 0, N - 1, N - 1), tau}, Q);
    }
    if (is_upper) {
        std::reverse(d, d + N);
        std::reverse(e, e + N - 1);
        std::reverse(Q.data, Q.data + (Z.data != nullptr ? N * N : 0));
    }
    if ((Z.data != nullptr ? steqr<T>({N, d, e}, Q) : sterf<R>({N, d, e})) != 0) {
        return false;
    }
    for (Index j = 0; j < selection.count; ++j) {
        w[j] = d[selection.first + j];
        for (Index i = 0; i < N && Z.data != nullptr; ++i) {
            Z(i, j) = Q(i, selection.first + j);
        }
    }
    return true;
}

} // namespace morse::spectral
