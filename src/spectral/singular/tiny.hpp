// The decomposition of a square matrix of a constant order, on the stack and with no set-up.
#pragma once

#include "core/scratch.hpp"
#include "spectral/scalar_reflections.hpp"
#include "spectral/singular/qr_iteration.hpp"

namespace morse::spectral {

/// As decompose(). Returns false, and does nothing, if the matrix needs scaling or the iteration fails.
template <Index N, class T>
[[gnu::noinline]] bool decompose_tiny(const Matrix<T>& A, Real<T>* S, const Matrix<T>& U, const Matrix<T>& VT)
{
    using R = Real<T>;
    StackBuffer<T, 3 * N * N + 2 * N> memory;
    const Matrix<T> X = column_major(memory.data(), N, N, N);
    if (!copy_if_moderate<N>(X, [&](Index i, Index j) { return A(i, j); })) {
        return false;
    }
    T* const tau = memory.data() + 3 * N * N;
    R d[N];
    R e[N];
    MORSE_UNROLL_TINY
    for (Index k = 0; k < N; ++k) {
        d[k] = clear_column(X.block(k, k, N - k, N - k), tau[k]);
        if (k + 1 < N) {
            e[k] = clear_column(X.transposed().block(k + 1, k, N - k - 1, N - k), tau[N + k]);
        }
    }
    const Matrix<T> left = column_major(X.data + N * N, N, N, N);
    const Matrix<T> right = column_major(X.data + 2 * N * N, N, N, N);
    if (!U.empty()) {
        form_by_scalars<T>({X, tau}, left);
    }
    if (!VT.empty()) {
        form_by_scalars<T>({X.transposed().block(1, 0, N - 1, N - 1), tau + N}, right);
    }
    if (iterate_qr<T>({N, d, e}, {.left = left.row_range(0, U.empty() ? 0 : N),
                                  .right = right.row_range(0, VT.empty() ? 0 : N)}) != 0) {
        return false;
    }
    for (Index j = 0; j < N; ++j) {
        S[j] = d[j];
        for (Index i = 0; i < N && !U.empty(); ++i) {
            U(i, j) = left(i, j);
        }
        for (Index i = 0; i < N && !VT.empty(); ++i) {
            VT(j, i) = right(i, j);
        }
    }
    return true;
}

} // namespace morse::spectral
