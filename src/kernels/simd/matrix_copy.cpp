// Copies, transposes, scales and fills matrices.
#include "kernels/simd/fill.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

struct Unchanged {
    template <class T>
    MORSE_INLINE Pack<T> operator()(Pack<T> x) const
    {
        return x;
    }
};

/// A real factor scales the parts separately, so that an infinite part does not make the other NaN.
template <class T>
struct Scaled {
    T alpha;
    bool conj = false;

    MORSE_INLINE Pack<T> operator()(Pack<T> x) const
    {
        if (is_complex<T> && conj) {
            x = conjugated(x);
        }
        return std::imag(alpha) == 0 ? mul_real(x, splat(std::real(alpha)).re) : mul(x, splat(alpha));
    }
};

/// b[i] = value(i, lanes), which may read b[i]. The ends are whole packs that overlap the aligned middle,
/// since a masked store is slow; they are computed first and stored last.
template <class T, class Value>
MORSE_INLINE void assign(T* b, Index count, const Value& value)
{
    constexpr Index step = lanes<T>;
    if (count < step) {
        const Part<T> part(count);
        store(value(0, part), b, part);
        return;
    }
    const Pack<T> first = value(0, Whole{});
    const Pack<T> last = value(count - step, Whole{});
    Index i = step - static_cast<Index>(reinterpret_cast<std::uintptr_t>(b) / sizeof(T) % step);
    for (; i + 2 * step < count; i += 2 * step) {
        store(value(i, Whole{}), b + i);
        store(value(i + step, Whole{}), b + i + step);
    }
    if (i + step < count) {
        store(value(i, Whole{}), b + i);
    }
    store(first, b);
    store(last, b + count - step);
}

/// Calls visit(j, first row, count) for each column, or once for all if they leave no gaps in A or at `ld`.
template <class T, class Visit>
MORSE_INLINE void for_each_stretch(const Band<T>& A, Index ld, const Visit& visit)
{
    const Matrix<T>& M = A.matrix;
    const bool is_one = is_whole(A) && M.col_stride == M.rows && ld == M.rows;
    const Index rows = is_one ? M.rows * M.cols : M.rows;
    const Index below = is_one ? rows : A.below;
    const Index cols = is_one ? 1 : M.cols;
    for (Index j = 0; j < cols; ++j) {
        const Index first = std::max<Index>(j - A.above, 0);
        const Index end = std::min(j + below + 1, rows);
        if (first < end) {
            visit(j, first, end - first);
        }
    }
}

/// `Element` is T, or its real type when `change` treats both parts alike.
template <class Element, class T, class Change>
void copy_as(const Change change, const Band<const T> A, T* B, Index ldb)
{
    for_each_stretch(A, ldb, [&](Index j, Index first, Index count) HWY_ATTR {
        const auto* a = reinterpret_cast<const Element*>(A.matrix.data + first + j * A.matrix.col_stride);
        assign(reinterpret_cast<Element*>(B + first + j * ldb), count * (parts<T> / parts<Element>),
               [&](Index i, const auto& which) HWY_ATTR { return change(load(a + i, which)); });
    });
}

template <class T>
__attribute__((flatten)) void copy(T alpha, const Band<const T>& A, T* B, Index ldb)
{
    if (is_complex<T> && (A.matrix.conj || std::imag(alpha) != 0)) {
        copy_as<T>(Scaled<T>{alpha, A.matrix.conj}, A, B, ldb);
    } else if (alpha == T(1)) {
        copy_as<Real<T>>(Unchanged{}, A, B, ldb);
    } else {
        copy_as<Real<T>>(Scaled<Real<T>>{std::real(alpha)}, A, B, ldb);
    }
}

/// A block of A with at most a pack's length on each side.
template <class T, class Change, class Lanes>
MORSE_INLINE void transpose_square(const Change& change, const Matrix<const T>& A, T* B, Index ldb,
                                   const Lanes& in_column, const Lanes& in_row)
{
    Vec<T> squares[parts<T>][lanes<T>];
    MORSE_UNROLL
    for (int j = 0; j < lanes<T>; ++j) {
        const Pack<T> x = j < A.cols ? change(load(A.data + j * A.col_stride, in_column)) : zero<T>();
        squares[0][j] = x.re;
        if constexpr (is_complex<T>) {
            squares[1][j] = x.im;
        }
    }
    MORSE_UNROLL
    for (int part = 0; part < parts<T>; ++part) {
        transpose<Real<T>>(squares[part]);
    }
    MORSE_UNROLL
    for (int i = 0; i < lanes<T>; ++i) {
        Pack<T> x;
        x.re = squares[0][i];
        if constexpr (is_complex<T>) {
            x.im = squares[1][i];
        }
        if (i < A.rows) {
            store(x, B + i * ldb, in_row);
        }
    }
}

template <class T, class Change>
void transpose_with(const Change change, const Matrix<const T> A, T* B, Index ldb)
{
    for (Index i = 0; i < A.rows; i += lanes<T>) {
        const Index rows = std::min<Index>(lanes<T>, A.rows - i);
        T* b = B + i * ldb;
        Index j = 0;
        for (; rows == lanes<T> && j + lanes<T> <= A.cols; j += lanes<T>) {
            transpose_square(change, A.block(i, j, lanes<T>, lanes<T>), b + j, ldb, Whole{}, Whole{});
        }
        for (; j < A.cols; j += lanes<T>) {
            const Index cols = A.cols - j;
            transpose_square(change, A.block(i, j, rows, cols), b + j, ldb, Part<T>(rows), Part<T>(cols));
        }
    }
}

template <class T>
void transpose_scaled(T alpha, const Matrix<const T>& A, T* B, Index ldb)
{
    if (alpha == T(1) && !(is_complex<T> && A.conj)) {
        transpose_with(Unchanged{}, A, B, ldb);
    } else {
        transpose_with(Scaled<T>{alpha, A.conj}, A, B, ldb);
    }
}

template <class T>
__attribute__((flatten)) void set(T value, const Band<T>& band)
{
    const Band<T> A = band;
    const Pack<T> values = splat(value);
    const Index lda = A.matrix.col_stride;
    for_each_stretch(A, lda, [&](Index j, Index first, Index count) HWY_ATTR {
        assign(A.matrix.data + first + j * lda, count,
               [&](Index /*i*/, const auto& /*which*/) HWY_ATTR { return values; });
    });
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(CopyKernels<T>& kernels)
{
    kernels = {copy<T>, transpose_scaled<T>, set<T>};
}

template void fill(CopyKernels<float>&);
template void fill(CopyKernels<double>&);
template void fill(CopyKernels<ComplexFloat>&);
template void fill(CopyKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
