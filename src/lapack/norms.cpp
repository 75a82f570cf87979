#include "lapack/norms.hpp"

#include "blas/level1.hpp"
#include "blas/matrix_copy.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

constexpr Index most_pieces = 64;

template <class R>
R larger(R a, R b)
{
    return std::isless(a, b) || std::isnan(b) ? b : a;
}

template <class R>
R largest_of(const Vector<const R>& x)
{
    return kernels::table<R>().norms.largest(whole(column_major(x.data, x.size, 1, x.size)));
}

template <class T>
int threads_to_scan(const Band<const T>& A)
{
    // A complex modulus takes a square root.
    return runtime::threads_for(blas::pass_time(A.matrix) * (is_complex<T> ? 1.5 : 0.5) *
                                (is_whole(A) ? 1 : 0.5));
}

/// Measures `pieces` ranges of A's columns, and combines the results.
template <class T, class Measure, class Combine>
Real<T> reduce_columns(const Band<const T>& A, Index pieces, int threads, const Measure& measure,
                       const Combine& combine)
{
    Real<T> results[most_pieces];
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(A.matrix.cols, 1, pieces, piece);
        results[piece] = measure(block(A, 0, first, A.matrix.rows, count));
    });
    return combine(Vector<const Real<T>>{results, pieces, 1});
}

/// The largest result of a kernel that finds a maximum over columns.
template <class T>
Real<T> maximum(Real<T> (*kernel)(const Band<const T>&), const Band<const T>& A)
{
    const int threads = threads_to_scan(A);
    const Index pieces = std::min<Index>(most_pieces, is_whole(A) ? threads : 4 * threads);
    return threads == 1 ? kernel(A) : reduce_columns(A, pieces, threads, kernel, largest_of<Real<T>>);
}

/// The norm of the norms of the columns, in a tree that only their number shapes.
template <class T>
Real<T> frobenius(const Band<const T>& A)
{
    const Index cols = A.matrix.cols;
    if (cols > most_pieces) {
        const Index pieces = std::min(most_pieces, ceil_div(cols, most_pieces));
        return reduce_columns(A, pieces, threads_to_scan(A), frobenius<T>, blas::nrm2<Real<T>>);
    }
    Real<T> norms[most_pieces];
    for (Index j = 0; j < cols; ++j) {
        norms[j] = blas::nrm2(stored_column(A, j));
    }
    return blas::nrm2<Real<T>>({norms, cols, 1});
}

template <class R>
R euclidean(std::initializer_list<R> x)
{
    return blas::nrm2<R>({x.begin(), static_cast<Index>(x.size()), 1});
}

/// The first `ones` rows also have a 1.
template <class T>
Real<T> largest_row_sum(const Band<const T>& A, Index ones, Real<T>* sums)
{
    constexpr Index cached_sums = 2048;
    const Index rows = A.matrix.rows;
    std::fill(std::fill_n(sums, ones, Real<T>(1)), sums + rows, Real<T>(0));
    const int threads = threads_to_scan(A);
    const Index pieces = std::max<Index>(threads, ceil_div(rows, cached_sums));
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(rows, 32, pieces, piece);
        kernels::table<T>().norms.add_to_rows(block(A, first, 0, count, A.matrix.cols), sums + first);
    });
    return largest_of<Real<T>>({sums, rows, 1});
}

} // namespace

template <class T>
Real<T> band_norm(Norm norm, const Band<const T>& A, Diag diag, Real<T>* work)
{
    using R = Real<T>;
    const auto& kernel = kernels::table<T>().norms;
    const Index rows = A.matrix.rows;
    const Index cols = A.matrix.cols;
    const Index ones = diag == Diag::Unit ? std::min(rows, cols) : 0;
    if (norm == Norm::Largest) {
        return larger(maximum(kernel.largest, A), R(ones > 0 ? 1 : 0));
    }
    if (norm == Norm::One) {
        const R without_one = maximum(kernel.largest_column_sum, block(A, 0, ones, rows, cols - ones));
        return ones == 0
                   ? without_one
                   : larger(without_one, 1 + maximum(kernel.largest_column_sum, block(A, 0, 0, rows, ones)));
    }
    if (norm == Norm::Infinity) {
        return largest_row_sum(A, ones, work);
    }
    // Very short columns would not repay their square roots.
    const R stored = frobenius(rows < 8 && cols > rows ? A.transposed() : A);
    return ones == 0 ? stored : euclidean({stored, std::sqrt(static_cast<R>(ones))});
}

template <class T>
Real<T> symmetric_norm(Norm norm, Symmetry symmetry, Uplo uplo, const Matrix<const T>& A, Real<T>* work)
{
    using R = Real<T>;
    const auto& kernel = kernels::table<T>().norms;
    const Band<const T> strict = trapezoid(A, uplo, Diag::Unit);
    const Vector<const T> d = diagonal(A);
    const Vector<const R> real_d{reinterpret_cast<const R*>(d.data), d.size, d.stride * parts<T>};
    const bool is_hermitian = symmetry == Symmetry::Hermitian;
    const auto size = [&](Index i) { return is_hermitian ? std::abs(real_d[i]) : std::abs(d[i]); };
    if (norm == Norm::Frobenius) {
        const R half = frobenius(strict);
        return euclidean({half, half, is_hermitian ? blas::nrm2(real_d) : blas::nrm2(d)});
    }
    if (norm == Norm::Largest) {
        R result = maximum(kernel.largest, is_hermitian ? strict : trapezoid(A, uplo));
        for (Index i = 0; is_hermitian && i < d.size; ++i) {
            result = larger(result, size(i));
        }
        return result;
    }
    for (Index i = 0; i < d.size; ++i) {
        work[i] = size(i);
    }
    kernel.add_to_mirrored_rows(strict, work);
    return largest_of<R>({work, d.size, 1});
}

MORSE_FOR_ALL_SCALARS(band_norm);
MORSE_FOR_ALL_SCALARS(symmetric_norm);

} // namespace morse::lapack
