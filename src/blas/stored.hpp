// What the level 2 drivers share: every kind of matrix as contiguous columns, and ways to cut them up.
#pragma once

#include "blas/level1.hpp"
#include "core/compact_view.hpp"
#include "core/scratch.hpp"
#include "runtime/threads.hpp"

namespace morse::blas::detail {

using kernels::Columns;
using kernels::Outline;
using kernels::Span;

/// The matrix meant is `columns`, or else its transpose.
template <class T>
struct Stored {
    Columns<T> columns;
    bool transposed;

    Outline outline() const
    {
        const Outline& as_stored = columns;
        return transposed ? as_stored.transposed() : as_stored;
    }
    Stored block(Span i, Span j) const
    {
        return {columns.block(transposed ? j : i, transposed ? i : j), transposed};
    }
};

template <class T>
inline Stored<T> stored(const Band<T>& band)
{
    const Matrix<T>& A = band.matrix;
    if (!band.by_rows) {
        return {{{A.rows, A.cols, band.below, band.above}, A.data, A.col_stride, 0, A.conj}, false};
    }
    return {{{A.cols, A.rows, band.above, band.below}, A.data, A.row_stride, 0, A.conj}, true};
}

template <class T>
inline Stored<T> stored(const Matrix<T>& A)
{
    return stored(Band<T>{A, A.rows, A.cols});
}

template <class T>
inline Stored<T> stored(Uplo uplo, const Band<T>& A)
{
    return stored(
        Band<T>{A.matrix, uplo == Uplo::Lower ? A.below : 0, uplo == Uplo::Lower ? 0 : A.above, A.by_rows});
}

template <class T>
inline Stored<T> stored(Uplo uplo, const Matrix<T>& A)
{
    return stored(uplo, Band<T>{A, A.rows, A.cols});
}

template <class T>
inline Stored<T> stored(Uplo uplo, const PackedTriangle<T>& A)
{
    const Index n = A.order;
    if ((uplo == Uplo::Lower) != A.by_rows) {
        return {{{n, n, n, 0}, A.data, n - 1, -1, A.conj}, A.by_rows};
    }
    return {{{n, n, 0, n}, A.data, 1, 1, A.conj}, A.by_rows};
}

/// A triangle without its diagonal, which is a lower one if `above` is negative. Small calls build views
/// field by field: a copy of a whole one would load pairs of fields, and wait for the stores of both.
template <class T>
inline Columns<T> strict(const Columns<T>& A, bool drop_diagonal = true)
{
    const bool lower = A.above == 0;
    const Index edge = drop_diagonal ? -1 : 0;
    return {{A.rows, A.cols, lower ? A.below : edge, lower ? edge : A.above}, A.data, A.ld, A.growth, A.conj};
}

template <class T>
Vector<T> segment(const Vector<T>& x, Span span)
{
    return x.segment(span.first, span.size());
}

/// x itself, or a copy in `buffer` where it is strided.
template <class T>
inline const T* contiguous(const ConstVector<T>& x, T* buffer)
{
    if (x.stride == 1) {
        return x.data;
    }
    kernels::table<T>().elementwise.copy(x.size, x.data, x.stride, buffer, 1);
    return buffer;
}

/// About how many elements exist.
inline Index element_count(const Outline& outline)
{
    const Index in_band = std::min(outline.rows, outline.cols) * (outline.below + outline.above + 1);
    const Index in_all = outline.rows * outline.cols;
    return outline.is_rectangle() ? in_all : std::min(in_band, in_all / 2);
}

/// Piece `i` of the columns, cut into `pieces` with nearly equal numbers of elements.
inline Span column_share(const Outline& outline, Index unit, Index pieces, Index i)
{
    const bool narrows = outline.above <= 0 && outline.below >= outline.rows / 2 && outline.cols > 1;
    const bool widens = outline.below <= 0 && outline.above >= outline.cols / 2 && outline.rows > 1;
    const auto start_of = [&](Index piece) {
        double fraction = static_cast<double>(piece) / static_cast<double>(pieces);
        if (narrows || widens) {
            fraction = widens ? std::sqrt(fraction) : 1 - std::sqrt(1 - fraction);
        }
        const auto column = static_cast<Index>(fraction * static_cast<double>(outline.cols));
        return piece == pieces ? outline.cols : std::min(outline.cols, (column + unit / 2) / unit * unit);
    };
    return {start_of(i), start_of(i + 1)};
}

/// The length of the nearly equal blocks, none longer than `most`, that cover `size`.
inline Index even_block(Index size, Index most)
{
    return size <= most ? most : round_up(ceil_div(size, ceil_div(size, most)), kernels::column_period);
}

/// Calls body(block) for consecutive blocks that cover `span`.
template <class Body>
void for_each_block(Span span, Index length, const Body& body)
{
    for (Index first = span.first; first < span.end; first += length) {
        body(Span{first, std::min(span.end, first + length)});
    }
}

/// Calls body(i) for each i in [0, count). A thread takes neighbours, and the same ones at every call.
template <class Body>
void for_each_shared(Index count, int threads, const Body& body)
{
    runtime::parallel_for(threads, threads, [&](Index thread) {
        const runtime::Range mine = runtime::share(count, 1, threads, thread);
        for (Index i = mine.first; i < mine.first + mine.count; ++i) {
            body(i);
        }
    });
}

/// The sums of A x, on one thread, somewhere in `sums`. Blocks of one matrix must agree on `dense`.
template <class T>
inline const T* sums_of(const Stored<const T>& A, bool dense, const T* x, T* sums)
{
    const auto& kernel = kernels::table<T>().matrix_vector;
    return (dense ? kernel.multiply_dense : kernel.multiply_band)[A.transposed ? 1 : 0](A.columns, x, sums);
}

/// y = alpha sums + beta y, on one thread.
template <class T>
inline void add_sums(const T& alpha, const T* sums, const T& beta, const Vector<T>& y)
{
    kernels::table<T>().elementwise.axpby(y.size, sums, 1, y.data, y.stride, alpha, beta);
}

/// What one core needs for a product with a vector.
template <class T>
double product_time(const Outline& outline)
{
    return streaming_time<T>(element_count(outline) + 8 * outline.cols);
}

/// y = alpha A x + beta y, where neither vector is empty. It needs no scratch memory.
template <class T>
void multiply(const T& alpha, const Stored<const T>& A, const ConstVector<T>& x, const T& beta,
              const Vector<T>& y, int threads);

template <class T>
[[gnu::noinline]] void multiply(const T& alpha, const Stored<const T>& A, const ConstVector<T>& x,
                                const T& beta, const Vector<T>& y)
{
    multiply(alpha, A, x, beta, y, runtime::threads_for(product_time<T>(A.columns)));
}

} // namespace morse::blas::detail
