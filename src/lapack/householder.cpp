// One reflection at a time.
#include "lapack/householder.hpp"

#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

/// Whether sums of a few squares of numbers up to this size are safe in double precision.
bool is_moderate(double size)
{
    return std::isgreater(size, 0x1p-400) && std::isless(size, 0x1p400);
}

/// A reflection's scalars are found in double precision, since their errors repeat in every element.
template <class T>
using Wide = std::conditional_t<is_complex<T>, ComplexDouble, double>;

/// The length of (alpha, x), given that of x, with the sign that avoids cancellation.
double reflected(ComplexDouble alpha, double x_norm)
{
    const double re = alpha.real();
    const double im = alpha.imag();
    const bool has_nan = std::isnan(re) || std::isnan(im) || std::isnan(x_norm);
    const double length = has_nan || is_moderate(std::max({std::abs(re), std::abs(im), x_norm}))
                              ? std::sqrt(re * re + im * im + x_norm * x_norm)
                              : std::hypot(std::hypot(re, im), x_norm);
    return -std::copysign(length, re);
}

/// A few floats are done in double precision, whose range needs no care, before a kernel would start.
template <class T>
bool is_few_floats(Index count)
{
    return sizeof(Real<T>) == sizeof(float) && count <= 8;
}

template <class T>
double length_of(const Vector<const T>& x)
{
    if (!is_few_floats<T>(x.size)) {
        return blas::nrm2(x);
    }
    double squares = 0;
    for (Index i = 0; i < x.size; ++i) {
        const ComplexDouble wide = x[i];
        squares += wide.real() * wide.real() + wide.imag() * wide.imag();
    }
    return std::sqrt(squares);
}

template <class T>
void scale_by(Wide<T> factor, const Vector<T>& x)
{
    if (!is_few_floats<T>(x.size)) {
        blas::scal(static_cast<T>(factor), x);
        return;
    }
    for (Index i = 0; i < x.size; ++i) {
        x[i] = static_cast<T>(Wide<T>(x[i]) * factor);
    }
}

double reciprocal(double x)
{
    return 1 / x;
}

/// The real part is the larger one.
ComplexDouble reciprocal(ComplexDouble x)
{
    return is_moderate(std::abs(x.real())) ? conjugate(x) / (x.real() * x.real() + x.imag() * x.imag())
                                           : divide(ComplexDouble(1), x);
}

template <class T>
Vector<const T> without_trailing_zeros(Vector<const T> v)
{
    while (v.size > 0 && v[v.size - 1] == T(0)) {
        --v.size;
    }
    return v;
}

template <class T>
Matrix<T> without_trailing_zero_columns(Matrix<T> C)
{
    while (C.cols > 0 && without_trailing_zeros<T>(C.col(C.cols - 1)).size == 0) {
        --C.cols;
    }
    return C;
}

/// The part of C, seen with v along its columns, that a reflection can change.
template <class T>
Matrix<T> affected_part(T tau, const Vector<const T>& v, const Matrix<T>& C)
{
    const Index length = tau == T(0) ? 0 : without_trailing_zeros(v).size;
    return length > 0 && C.cols > 0 ? without_trailing_zero_columns(C.row_range(0, length))
                                    : C.block(0, 0, 0, 0);
}

template <class T>
void reflect_columns(T tau, const T* v, const Matrix<T>& C)
{
    const auto kernel = kernels::table<T>().transforms.reflect;
    const int threads = runtime::threads_for(2 * blas::pass_time(C));
    if (threads == 1) {
        kernel(tau, v, C);
        return;
    }
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(C.cols, 4, threads, piece);
        kernel(tau, v, C.col_range(first, count));
    });
}

/// C = C H, where a thread keeps the same columns for both passes, and so finds them in its cache. C v is
/// summed in groups that only their number decides. Returns false for a narrow C, or when memory is refused.
template <class T>
bool reflect_rows_in_groups(T tau, const Vector<const T>& v, const Matrix<T>& C, const Vector<T>& w)
{
    const Index groups = std::min<Index>(C.cols / 128 * 2, 64);
    if (groups == 0) {
        return false;
    }
    const Index ld = round_up(C.rows, 32);
    const Scratch<T> memory(groups * ld);
    if (!memory) {
        return false;
    }
    const Matrix<T> sums = column_major(memory.data(), C.rows, groups, ld);
    const auto threads = static_cast<int>(std::min<Index>(runtime::threads_for(blas::pass_time(C)), groups));
    const auto for_each_group = [&](const auto& body) {
        runtime::parallel_for(threads, threads, [&](Index piece) {
            for (Index g = groups * piece / threads; g < groups * (piece + 1) / threads; ++g) {
                const auto [first, count] = runtime::share(C.cols, 8, groups, g);
                body(C.col_range(first, count), v.segment(first, count), sums.col(g));
            }
        });
    };
    for_each_group(
        [](const auto& part, const auto& u, const auto& sum) { blas::gemv(T(1), part, u, T(0), sum); });
    blas::copy<T>(sums.col(0), w);
    for (Index g = 1; g < groups; ++g) {
        blas::axpy(T(1), sums.col(g), w);
    }
    for_each_group(
        [&](const auto& part, const auto& u, const auto& /*sum*/) { blas::gerc(-tau, w, u, part); });
    return true;
}

} // namespace

template <class T>
T larfg(T& alpha, const Vector<T>& x)
{
    using R = Real<T>;
    const double x_norm = length_of<T>(x);
    if (x_norm == 0 && std::imag(alpha) == 0) {
        return 0;
    }
    double beta = reflected(alpha, x_norm);

    // A tiny beta has lost digits, so it is found again from numbers scaled up.
    constexpr R tiny = 2 * std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
    const bool is_tiny = std::isless(std::abs(beta), double{tiny});
    if (is_tiny) {
        blas::scal(T(1 / tiny), x);
        alpha *= 1 / tiny;
        beta = reflected(alpha, length_of<T>(x));
    }
    const Wide<T> gap = Wide<T>(alpha) - beta;
    scale_by(reciprocal(gap), x);
    alpha = static_cast<R>(is_tiny ? beta * tiny : beta);
    return static_cast<T>(-gap / beta);
}

template <class T>
void larf_left(T tau, const ConstVector<T>& v, const Matrix<T>& C, T* work)
{
    const Matrix<T> A = affected_part(tau, v, C);
    if (A.empty()) {
        return;
    }
    const Vector<const T> u = v.segment(0, A.rows);
    if (u.stride == 1) {
        reflect_columns(tau, u.data, A);
    } else if (const Scratch<T> memory(u.size); memory) {
        blas::copy<T>(u, {memory.data(), u.size, 1});
        reflect_columns<T>(tau, memory.data(), A);
    } else {
        const Vector<T> w{work, A.cols, 1};
        blas::gemv(T(1), A.adjoint(), u, T(0), w);
        blas::gerc(-tau, u, w, A);
    }
}

template <class T>
void larf_right(T tau, const ConstVector<T>& v, const Matrix<T>& C, T* work)
{
    const Matrix<T> A = affected_part(tau, v, C.transposed()).transposed();
    if (A.empty()) {
        return;
    }
    const Vector<const T> u = v.segment(0, A.cols);
    const Vector<T> w{work, A.rows, 1};
    if (!reflect_rows_in_groups(tau, u, A, w)) {
        blas::gemv(T(1), A, u, T(0), w);
        blas::gerc(-tau, w, u, A);
    }
}

MORSE_FOR_ALL_SCALARS(larfg);
MORSE_FOR_ALL_SCALARS(larf_left);
MORSE_FOR_ALL_SCALARS(larf_right);

} // namespace morse::lapack
