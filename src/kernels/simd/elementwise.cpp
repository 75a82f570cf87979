// Level 1 kernels that treat each element by itself.
#include "kernels/simd/fill.hpp"

#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Calls op(Count<N>(), x, y) for runs that cover both vectors. Strided elements go one at a time and in
/// order, which is what a stride of zero asks for.
template <class X, class T, class Op>
MORSE_INLINE void for_each_pair(Index n, X* x, Index incx, T* y, Index incy, const Op& op)
{
    if (incx == 1 && incy == 1) [[likely]] {
        for_each_run(n, y, [&](auto count, Index i) MORSE_INLINE_LAMBDA { op(count, x + i, y + i); });
        return;
    }
    for (; n >= 4; n -= 4) {
        MORSE_UNROLL
        for (int k = 0; k < 4; ++k, x += incx, y += incy) {
            op(Count<1>(), x, y);
        }
    }
    for (; n > 0; --n, x += incx, y += incy) {
        op(Count<1>(), x, y);
    }
}

template <class T>
void copy(Index n, const T* x, Index incx, T* y, Index incy)
{
    if (incx != 1 && incy == 1) {
        // Whole runs are stored, so that the kernel that reads them next need not wait.
        for_each_run(n, y, [&]<int N>(Count<N>, Index i) MORSE_INLINE_LAMBDA {
            gather<N>(x + i * incx, incx).store(y + i);
        });
        return;
    }
    for_each_pair(n, x, incx, y, incy, []<int N>(Count<N>, const T* from, T* to) MORSE_INLINE_LAMBDA {
        Run<T, N>::load(from).store(to);
    });
}

template <class T>
void swap(Index n, T* x, Index incx, T* y, Index incy)
{
    for_each_pair(n, x, incx, y, incy, []<int N>(Count<N>, T* first, T* second) MORSE_INLINE_LAMBDA {
        const auto kept = Run<T, N>::load(first);
        Run<T, N>::load(second).store(first);
        kept.store(second);
    });
}

template <class T>
void scale(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha)
{
    const Factor<T> a(alpha);
    for_each_pair(n, x, incx, y, incy, [&]<int N>(Count<N>, const T* from, T* to) MORSE_INLINE_LAMBDA {
        a.times(Run<T, N>::load(from)).store(to);
    });
}

template <class T>
void scale_by_real(Index n, const T* x, Index incx, T* y, Index incy, Real<T> alpha)
{
    const auto a = Run<T>::filled(alpha);
    for_each_pair(n, x, incx, y, incy, [&]<int N>(Count<N>, const T* from, T* to) MORSE_INLINE_LAMBDA {
        (Run<T, N>::load(from) * shortened<N>(a)).store(to);
    });
}

template <class T>
void axpy(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha)
{
    const Factor<T> a(alpha);
    for_each_pair(n, x, incx, y, incy, [&]<int N>(Count<N>, const T* from, T* to) MORSE_INLINE_LAMBDA {
        a.times_plus(Run<T, N>::load(from), Run<T, N>::load(to)).store(to);
    });
}

template <class T>
void axpby(Index n, const T* x, Index incx, T* y, Index incy, Passed<T> alpha, Passed<T> beta)
{
    if (beta == T(0)) {
        return scale(n, x, incx, y, incy, alpha);
    }
    if (beta == T(1)) {
        return axpy(n, x, incx, y, incy, alpha);
    }
    const Factor<T> a(alpha);
    const Factor<T> b(beta);
    for_each_pair(n, x, incx, y, incy, [&]<int N>(Count<N>, const T* from, T* to) MORSE_INLINE_LAMBDA {
        a.times_plus(Run<T, N>::load(from), b.times(Run<T, N>::load(to))).store(to);
    });
}

template <class T>
void rotate(Index n, T* x, Index incx, T* y, Index incy, Real<T> h11, Real<T> h12, Real<T> h21, Real<T> h22)
{
    const Run<T> h[] = {Run<T>::filled(h11), Run<T>::filled(h12), Run<T>::filled(h21), Run<T>::filled(h22)};
    for_each_pair(n, x, incx, y, incy, [&]<int N>(Count<N>, T* first, T* second) MORSE_INLINE_LAMBDA {
        const auto u = Run<T, N>::load(first).held();
        const auto v = Run<T, N>::load(second).held();
        fused(shortened<N>(h[3]), v, shortened<N>(h[2]) * u).store(second);
        fused(shortened<N>(h[0]), u, shortened<N>(h[1]) * v).store(first);
    });
}

} // namespace

template <class T>
void fill(ElementwiseKernels<T>& kernels)
{
    kernels = {copy<T>, swap<T>, scale<T>, scale_by_real<T>, axpy<T>, axpby<T>, rotate<T>};
}

template void fill(ElementwiseKernels<float>&);
template void fill(ElementwiseKernels<double>&);
template void fill(ElementwiseKernels<ComplexFloat>&);
template void fill(ElementwiseKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
