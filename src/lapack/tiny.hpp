// Orders so small that scalar registers beat vectors. Each loop has constant bounds, and unrolls.
#pragma once

#include <numeric>
#include <utility>

#include "lapack/pivots.hpp"

namespace morse::lapack::tiny {

template <class T>
inline constexpr int largest_cholesky = is_complex<T> ? 5 : 8;
template <class T>
inline constexpr int largest_lu = is_complex<T> ? 5 : 7;
template <class T>
inline constexpr int largest_inverse = is_complex<T> ? 4 : 5;
template <class T>
inline constexpr int largest_solve = is_complex<T> ? 6 : 8;

/// Returns body.operator()<n>(), for n from 1 to Largest.
template <int Largest, int N = 1, class Body>
MORSE_INLINE auto with_constant(Index n, const Body& body)
{
    if constexpr (N < Largest) {
        if (n > N) {
            return with_constant<Largest, N + 1>(n, body);
        }
    }
    return body.template operator()<N>();
}

template <int N, class Visit>
MORSE_INLINE void for_each_element(const Visit& visit)
{
    MORSE_UNROLL
    for (int j = 0; j < N; ++j) {
        MORSE_UNROLL
        for (int i = 0; i < N; ++i) {
            visit(i, j);
        }
    }
}

/// As lapack::potrf, left-looking.
template <int N, class T>
__attribute__((noinline)) Index potrf(const Matrix<T>& A)
{
    T L[N][N];
    MORSE_UNROLL
    for (int j = 0; j < N; ++j) {
        Real<T> pivot = std::real(A(j, j));
        MORSE_UNROLL
        for (int p = 0; p < j; ++p) {
            pivot -= std::real(L[j][p] * conjugate(L[j][p]));
        }
        if (!std::isgreater(pivot, Real<T>(0))) {
            A(j, j) = pivot;
            return j + 1;
        }
        const Real<T> root = std::sqrt(pivot);
        const Real<T> scale = 1 / root;
        A(j, j) = root;
        MORSE_UNROLL
        for (int i = j + 1; i < N; ++i) {
            T sum = A(i, j);
            MORSE_UNROLL
            for (int p = 0; p < j; ++p) {
                sum -= L[i][p] * conjugate(L[j][p]);
            }
            A(i, j) = L[i][j] = sum * scale;
        }
    }
    return 0;
}

/// Moves the first row of largest magnitude in column j to row j, and returns where it was.
template <int N, class T>
MORSE_INLINE int take_pivot(T (&a)[N][N], int j)
{
    int pivot = j;
    Real<T> largest = abs1(a[j][j]);
    MORSE_UNROLL
    for (int i = 1; i < N; ++i) {
        if (i > j && std::isgreater(abs1(a[i][j]), largest)) {
            largest = abs1(a[i][j]);
            pivot = i;
        }
    }
    MORSE_UNROLL
    for (int i = 1; i < N; ++i) {
        if (i > j && i == pivot) {
            MORSE_UNROLL
            for (int l = 0; l < N; ++l) {
                std::swap(a[i][l], a[j][l]);
            }
        }
    }
    return pivot;
}

/// Factors a square matrix. Returns false, leaving A as it was, at a pivot that needs care.
template <int N, class T>
__attribute__((noinline)) bool getrf(T* A, Index lda, Pivot* ipiv)
{
    T a[N][N];
    for_each_element<N>([&](int i, int j) { a[i][j] = A[i + j * lda]; });
    MORSE_UNROLL
    for (int j = 0; j < N; ++j) {
        ipiv[j] = take_pivot(a, j) + 1;
        if (!has_safe_reciprocal(a[j][j])) {
            return false;
        }
        const T scale = j + 1 < N ? reciprocal(a[j][j]) : T(1);
        MORSE_UNROLL
        for (int i = j + 1; i < N; ++i) {
            a[i][j] *= scale;
            MORSE_UNROLL
            for (int l = j + 1; l < N; ++l) {
                a[i][l] -= a[i][j] * a[j][l];
            }
        }
    }
    for_each_element<N>([&](int i, int j) { A[i + j * lda] = a[i][j]; });
    return true;
}

/// Solves Y U = I and X L = Y, and undoes the interchanges on X's columns. U has no zero on its diagonal.
template <int N, class T>
__attribute__((noinline)) void getri(T* A, Index row_stride, Index col_stride, const Pivot* ipiv)
{
    const auto at = [&](Index i, Index j) -> T& { return A[i * row_stride + j * col_stride]; };
    T x[N][N];
    MORSE_UNROLL
    for (int j = 0; j < N; ++j) {
        x[j][j] = reciprocal(at(j, j));
        MORSE_UNROLL
        for (int i = 0; i < j; ++i) {
            T sum = x[i][i] * at(i, j);
            MORSE_UNROLL
            for (int p = i + 1; p < j; ++p) {
                sum += x[i][p] * at(p, j);
            }
            x[i][j] = -sum * x[j][j];
            x[j][i] = 0;
        }
    }
    MORSE_UNROLL
    for (int j = N - 2; j >= 0; --j) {
        MORSE_UNROLL
        for (int p = N - 1; p > j; --p) {
            MORSE_UNROLL
            for (int i = 0; i < N; ++i) {
                x[i][j] -= x[i][p] * at(p, j);
            }
        }
    }
    int destination[N];
    std::iota(destination, destination + N, 0);
    MORSE_UNROLL
    for (int j = 0; j + 1 < N; ++j) {
        std::swap(destination[j], destination[ipiv[j] - 1]);
    }
    for_each_element<N>([&](int i, int j) { at(i, destination[j]) = x[i][j]; });
}

/// Solves L U x = b, where x holds b.
template <int N, class T>
__attribute__((noinline)) void solve(const Matrix<const T>& L, Diag diag, const Matrix<const T>& U, T* b,
                                     Index stride)
{
    T x[N];
    MORSE_UNROLL
    for (int i = 0; i < N; ++i) {
        x[i] = b[i * stride];
        MORSE_UNROLL
        for (int p = 0; p < i; ++p) {
            x[i] -= L.value(i, p) * x[p];
        }
        x[i] = diag == Diag::Unit ? x[i] : divide(x[i], L.value(i, i));
    }
    MORSE_UNROLL
    for (int i = N - 1; i >= 0; --i) {
        MORSE_UNROLL
        for (int p = N - 1; p > i; --p) {
            x[i] -= U.value(i, p) * x[p];
        }
        b[i * stride] = x[i] = divide(x[i], U.value(i, i));
    }
}

} // namespace morse::lapack::tiny
