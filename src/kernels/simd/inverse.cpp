// The leaves of the inverses. Each row of a result depends only on the factors, so one pack of rows is
// finished at a time.
#include <utility>

#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// One pack of rows of a matrix.
template <class T>
using Strip = Pack<T>[inverse_leaf_order];

/// Rows [first, end) of a strip that starts at row `top`, in column j.
template <class T>
MORSE_INLINE void store_rows(Pack<T> x, const Matrix<T>& A, Index top, Index j, Index first, Index end)
{
    if (A.row_stride == 1) {
        store(x, A.data + top + j * A.col_stride, Part<T>(first - top, end - top));
        return;
    }
    StackBuffer<T, lanes<T>> rows;
    store(x, rows.data());
    for (Index i = std::max(first, top); i < std::min(end, top + lanes<T>); ++i) {
        A(i, j) = rows.data()[i - top];
    }
}

/// Column `lane` of the identity.
template <class T>
MORSE_INLINE Pack<T> unit_vector(Index lane)
{
    const Tag<T> d;
    Pack<T> x = zero<T>();
    x.re = hn::IfThenElseZero(hn::Eq(hn::Iota(d, 0), hn::Set(d, static_cast<Real<T>>(lane))),
                              hn::Set(d, Real<T>(1)));
    return x;
}

/// x[j] = (x[j] - the sum of x[k] A(k, j) over earlier k) scales[j], for `count` columns from `first` on, in
/// the direction of `Step`. Two columns share each load of x.
template <int Step, bool Scaled, class T>
MORSE_INLINE void substitute(Pack<T>* x, const Matrix<T>& A, const T* scales, Index first, Index count)
{
    const Index down = Step * A.row_stride;
    const Index across = Step * A.col_stride;
    const auto finish = [&](Index j, Pack<T> sum)
                            HWY_ATTR { return x[j] = Scaled ? mul(sum, splat(scales[j])) : sum; };
    Index done = count % 2;
    if (done == 1) {
        finish(first, x[first]);
    }
    for (; done < count; done += 2) {
        const Index j = first + Step * done;
        const T* a = &A(first, j);
        Pack<T> near = x[j];
        Pack<T> far = x[j + Step];
        for (Index k = first; k != j; k += Step, a += down) {
            near = mul_sub(x[k], splat(*a), near);
            far = mul_sub(x[k], splat(a[across]), far);
        }
        finish(j + Step, mul_sub(finish(j, near), splat(a[across]), far));
    }
}

template <class T>
MORSE_INLINE void invert_diagonal(Diag diag, const Matrix<T>& A, T* reciprocals)
{
    for (Index j = 0; j < A.rows; ++j) {
        reciprocals[j] = diag == Diag::Unit ? T(1) : morse::reciprocal(A(j, j));
    }
}

/// Solves X A = I, in the order in which the finished rows are not needed again.
template <class T>
void trtri(Uplo uplo, Diag diag, const Matrix<T>& triangle)
{
    const Matrix<T> A = triangle;
    const Index n = A.rows;
    const Index skipped = diag == Diag::Unit ? 1 : 0;
    StackBuffer<T, inverse_leaf_order> reciprocals;
    invert_diagonal(diag, A, reciprocals.data());
    Strip<T> x;
    for (Index top = 0; uplo == Uplo::Upper && top < n; top += lanes<T>) {
        for (Index j = top; j < n; ++j) {
            x[j] = unit_vector<T>(j - top);
        }
        substitute<1, true>(x, A, reciprocals.data(), top, n - top);
        for (Index j = top; j < n; ++j) {
            store_rows(x[j], A, top, j, top, j + 1 - skipped);
        }
    }
    for (Index end = n; uplo == Uplo::Lower && end > 0; end -= lanes<T>) {
        const Index top = std::max<Index>(end - lanes<T>, 0);
        for (Index j = 0; j < end; ++j) {
            x[j] = unit_vector<T>(j - top);
        }
        substitute<-1, true>(x, A, reciprocals.data(), end - 1, end);
        for (Index j = 0; j < end; ++j) {
            store_rows(x[j], A, top, j, j + skipped, end);
        }
    }
}

/// The strip of an upper triangle that starts at row `top`, with zeros under the diagonal.
template <class T>
MORSE_INLINE void load_upper(const Matrix<T>& U, Index top, Pack<T>* x)
{
    const Index n = U.rows;
    if (U.row_stride == 1) {
        for (Index j = top; j < n; ++j) {
            x[j] = load(&U(top, j), Part<T>(j + 1 - top));
        }
        return;
    }
    StackBuffer<T, lanes<T> * inverse_leaf_order> copy;
    for (Index i = top; i < std::min(n, top + lanes<T>); ++i) {
        for (Index j = i; j < n; ++j) {
            copy.data()[i - top + j * lanes<T>] = U(i, j);
        }
    }
    for (Index j = top; j < n; ++j) {
        x[j] = load(copy.data() + j * lanes<T>, Part<T>(j + 1 - top));
    }
}

template <class T>
void lauum(const Matrix<T>& triangle)
{
    const Matrix<T> U = triangle;
    const Index n = U.rows;
    Strip<T> x;
    for (Index top = 0; top < n; top += lanes<T>) {
        load_upper(U, top, x);
        for (Index j = top; j < n; ++j) {
            Pack<T> sum = zero<T>();
            for (Index k = j; k < n; ++k) {
                sum = mul_add<true>(x[k], splat(U(j, k)), sum);
            }
            x[j] = sum;
        }
        for (Index j = top; j < n; ++j) {
            store_rows(x[j], U, top, j, top, j + 1);
        }
    }
    for (Index j = 0; is_complex<T> && j < n; ++j) {
        U(j, j) = std::real(U(j, j));
    }
}

/// Solves Y U = I and X L = Y, and then undoes the interchanges on X's columns.
template <class T>
void getri(const Matrix<T>& factors, const std::int32_t* ipiv)
{
    const Matrix<T> LU = factors;
    const Index n = LU.rows;
    StackBuffer<T, inverse_leaf_order> reciprocals;
    invert_diagonal(Diag::NonUnit, LU, reciprocals.data());
    Strip<T> strips[ceil_div(inverse_leaf_order, lanes<T>)];
    std::int32_t destination[inverse_leaf_order];
    for (Index j = 0; j < n; ++j) {
        destination[j] = static_cast<std::int32_t>(j);
    }
    for (Index j = 0; j + 1 < n; ++j) {
        std::swap(destination[j], destination[ipiv[j] - 1]);
    }
    for (Index top = 0; top < n; top += lanes<T>) {
        Pack<T>* x = strips[top / lanes<T>];
        for (Index j = 0; j < n; ++j) {
            x[j] = unit_vector<T>(j - top);
        }
        substitute<1, true>(x, LU, reciprocals.data(), top, n - top);
        substitute<-1, false>(x, LU, reciprocals.data(), n - 1, n);
    }
    for (Index top = 0; top < n; top += lanes<T>) {
        for (Index j = 0; j < n; ++j) {
            store_rows(strips[top / lanes<T>][j], LU, top, destination[j], top, n);
        }
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(InverseKernels<T>& kernels)
{
    kernels = {trtri<T>, lauum<T>, getri<T>};
}

template void fill(InverseKernels<float>&);
template void fill(InverseKernels<double>&);
template void fill(InverseKernels<ComplexFloat>&);
template void fill(InverseKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
