// QR of so few rows that they are done before vectors would be loaded.
#include "lapack/qr.hpp"

#include "kernels/qr.hpp"
#include "lapack/householder.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

/// larfg on a column whose first element is alpha. Returns false, and does nothing, if it needs care.
template <int M, class T>
MORSE_INLINE bool make_reflection(T (&x)[M], T& tau)
{
    Real<T> largest = M == 1 ? abs1(x[0]) : 0;
    MORSE_UNROLL
    for (int i = 1; i < M; ++i) {
        largest = std::max(largest, abs1(x[i]));
    }
    if (M == 1 && std::imag(x[0]) == 0) {
        tau = 0;
        return true;
    }
    if (!(largest > 1 / kernels::moderate<T> && largest + abs1(x[0]) < kernels::moderate<T>)) {
        return false;
    }
    double squares = 0;
    MORSE_UNROLL
    for (int i = 1; i < M; ++i) {
        const ComplexDouble wide = x[i];
        squares +=
            is_complex<T> ? wide.real() * wide.real() + wide.imag() * wide.imag() : wide.real() * wide.real();
    }
    const auto H = kernels::reflection_for(x[0], squares);
    x[0] = H.beta;
    MORSE_UNROLL
    for (int i = 1; i < M; ++i) {
        x[i] *= H.scale;
    }
    tau = H.tau;
    return true;
}

/// Of an M x n matrix.
template <int M, class T>
__attribute__((noinline)) void geqrf(T* A, Index row_stride, Index col_stride, Index n, T* tau)
{
    T v[M];
    const auto for_each_row = [&](int first, const auto& visit) __attribute__((always_inline))
    {
        MORSE_UNROLL
        for (int i = first; i < M; ++i) {
            visit(i, i * row_stride);
        }
    };
    for_each_row(0, [&](int i, Index at) { v[i] = A[at]; });
    if (make_reflection(v, *tau)) {
        for_each_row(0, [&](int i, Index at) { A[at] = v[i]; });
    } else {
        *tau = larfg(*A, Vector<T>{A + row_stride, M - 1, row_stride});
        for_each_row(1, [&](int i, Index at) { v[i] = A[at]; });
    }
    const T scale = conjugate(*tau);
    for (Index l = 1; l < n && scale != T(0); ++l) {
        T* const c = A + l * col_stride;
        // Two sums halve the chain of additions.
        T sums[2] = {c[0], 0};
        for_each_row(1, [&](int i, Index at) { sums[i % 2] += conjugate(v[i]) * c[at]; });
        const T along = (sums[0] + sums[1]) * scale;
        c[0] -= along;
        for_each_row(1, [&](int i, Index at) { c[at] -= v[i] * along; });
    }
    if constexpr (M > 1) {
        if (n > 1) {
            geqrf<M - 1>(A + row_stride + col_stride, row_stride, col_stride, n - 1, tau + 1);
        }
    }
}

} // namespace

template <class T>
void factor_tiny(const Matrix<T>& A, T* tau)
{
    tiny::with_constant<largest_tiny_qr>(
        A.rows, [&]<int M>() { geqrf<M>(A.data, A.row_stride, A.col_stride, A.cols, tau); });
}

MORSE_FOR_ALL_SCALARS(factor_tiny);

} // namespace morse::lapack
