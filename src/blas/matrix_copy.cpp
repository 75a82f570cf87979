#include "blas/matrix_copy.hpp"

#include <atomic>
#include <cstring>
#include <utility>

#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::blas {
namespace {

/// Range i of A's columns, of `pieces` that hold about equally many elements.
template <class T>
runtime::Range column_share(const Band<T>& A, Index pieces, Index i)
{
    const Index cols = A.matrix.cols;
    if (is_whole(A)) {
        return runtime::share(cols, 16, pieces, i);
    }
    constexpr Index group = 4;
    Index total = 0;
    for (Index j = 0; j < cols; j += group) {
        total += stored_column(A, j).size;
    }
    const auto edge = [&](Index piece) {
        Index j = 0;
        for (Index before = 0; before < total * piece / pieces; j += group) {
            before += stored_column(A, j).size;
        }
        return piece == pieces ? cols : std::min(j, cols);
    };
    const Index first = edge(i);
    return {first, edge(i + 1) - first};
}

/// Calls body(i, j, rows, cols) for blocks that cover A, on as many threads as pay.
template <class T, class Body>
void share_blocks(const Band<T>& A, const Body& body)
{
    const Matrix<T>& M = A.matrix;
    const int threads = runtime::threads_for(pass_time(M) / (is_whole(A) ? 1 : 2));
    if (threads == 1) {
        body(0, 0, M.rows, M.cols);
        return;
    }
    const bool by_columns = M.cols >= 16 * threads || M.cols > M.rows;
    runtime::parallel_for(threads, threads, [&](Index piece) {
        if (by_columns) {
            const auto [first, count] = column_share(A, threads, piece);
            body(0, first, M.rows, count);
        } else {
            const auto [first, count] = runtime::share(M.rows, 16, threads, piece);
            body(first, 0, count, M.cols);
        }
    });
}

/// B = alpha A, where A is row-major and B column-major.
template <class T>
void transpose(T alpha, const Matrix<const T>& A, const Matrix<T>& B)
{
    // The kernel walks down B, so this many lines of A must stay in cache.
    constexpr Index height = 128;
    share_blocks(whole(B), [&](Index top, Index j, Index rows, Index cols) {
        for (Index i = top; i < top + rows; i += height) {
            const Matrix<const T> strip = A.block(i, j, std::min(height, top + rows - i), cols);
            kernels::table<T>().copy.transpose(alpha, strip.transposed(), &B(i, j), B.col_stride);
        }
    });
}

/// Columns of a block are too short for the hardware to prefetch.
template <class T>
__attribute__((always_inline)) inline void prefetch(const Matrix<const T>& A)
{
    constexpr Index line = 64 / sizeof(T);
    for (Index j = 0; j < A.cols; ++j) {
        for (Index i = 0; i < A.rows + line; i += line) {
            __builtin_prefetch(&A(std::min(i, A.rows - 1), j), 1, 2);
        }
    }
}

/// Exchanges each block with its mirror image, through the stack.
template <class T>
void transpose_square_in_place(T alpha, const Matrix<T>& A, bool conj)
{
    constexpr Index side = sizeof(T) == 4 ? 64 : 32;
    const auto& kernel = kernels::table<T>().copy;
    const Index blocks = ceil_div(A.rows, side);
    const Index ld = A.col_stride;
    const bool is_large = A.rows * A.cols * Index{sizeof(T)} > 2 * settings().l2_cache;
    const auto source = [&](Index i, Index j) {
        return Matrix<const T>{&A(i, j), std::min(side, A.rows - i), std::min(side, A.rows - j), 1, ld, conj};
    };
    runtime::parallel_for(blocks, runtime::threads_for(pass_time(A)), [&](Index column) {
        StackBuffer<T, side * side> saved;
        const Index j = column * side;
        for (Index i = j; i < A.rows; i += side) {
            const Matrix<const T> lower = source(i, j);
            if (is_large && i + side < A.rows) {
                prefetch(source(i + side, j));
                prefetch(source(j, i + side));
            }
            kernel.transpose(alpha, lower, saved.data(), side);
            if (i != j) {
                kernel.transpose(alpha, source(j, i), &A(i, j), ld);
            }
            kernel.copy(T(1), whole(column_major<const T>(saved.data(), lower.cols, lower.rows, side)),
                        &A(j, i), ld);
        }
    });
}

/// Moves each element of a row-major A to its place in a column-major B, with no memory to spare.
/// The moves form chains, which start at a place that B lacks, and cycles, taken from their first address.
template <class T>
void follow_moves(const Matrix<T>& A, const Matrix<T>& B)
{
    const Index lda = A.row_stride;
    const Index ldb = B.col_stride;
    const auto in_A = [&](Index place) { return place / lda < A.rows && place % lda < A.cols; };
    const auto in_B = [&](Index place) { return place % ldb < B.rows && place / ldb < B.cols; };
    const auto next = [&](Index place) { return place / lda + place % lda * ldb; };
    const auto leads_cycle = [&](Index start) {
        Index place = next(start);
        while (place > start && in_A(place)) {
            place = next(place);
        }
        return place == start;
    };
    for (Index element = 0; element < A.rows * A.cols; ++element) {
        const Index start = element / A.cols * lda + element % A.cols;
        if (in_B(start) && !leads_cycle(start)) {
            continue;
        }
        T carried = A.data[start];
        Index place = next(start);
        for (; place != start && in_A(place); place = next(place)) {
            std::swap(carried, A.data[place]);
        }
        A.data[place] = carried;
    }
}

/// Changes the leading dimension, in the order that overwrites no column before it has moved.
template <class T>
void shift_columns(const Matrix<T>& A, const Matrix<T>& B)
{
    for (Index step = 1; step < A.cols && A.col_stride != B.col_stride; ++step) {
        const Index j = B.col_stride < A.col_stride ? step : A.cols - step;
        std::memmove(&B(0, j), &A(0, j), static_cast<std::size_t>(A.rows) * sizeof(T));
    }
}

constexpr double largest_single = std::numeric_limits<float>::max();

/// Returns the largest size that is not NaN, and converts nothing if that would overflow.
double round_run(const double* from, Index count, float* to)
{
    constexpr Index least_vectorized = 12;
    const bool is_short = count < least_vectorized;
    double largest =
        is_short ? 0 : kernels::table<double>().norms.largest(whole(column_major(from, count, 1, count)));
    if (is_short || std::isnan(largest)) {
        largest = 0;
        for (Index i = 0; i < count; ++i) {
            largest = std::max(largest, std::abs(from[i]));
        }
    }
    if (largest <= largest_single) {
        // The compiler vectorizes only a loop that it knows to have no remainder.
        const Index whole_vectors = count & -Index{4};
        const auto round = [](double x) { return static_cast<float>(x); };
        for (Index i = 0; i < whole_vectors; ++i) {
            to[i] = round(from[i]);
        }
        std::transform(from + whole_vectors, from + count, to + whole_vectors, round);
    }
    return largest;
}

} // namespace

template <class T>
std::optional<double> round_to_single(const Band<const T>& A, const Matrix<Single<T>>& B)
{
    std::atomic<double> largest{0};
    share_blocks(A, [&](Index top, Index left, Index rows, Index cols) {
        const Band<const T> part = block(A, top, left, rows, cols);
        double mine = 0;
        for (Index j = 0; j < cols; ++j) {
            const Vector<const T> column = stored_column(part, j);
            mine =
                std::max(mine, round_run(reinterpret_cast<const double*>(column.data), column.size * parts<T>,
                                         reinterpret_cast<float*>(&B(top + first_row(part, j), left + j))));
        }
        for (double seen = 0; seen < mine && !largest.compare_exchange_weak(seen, mine);) {
        }
    });
    return largest <= largest_single ? std::optional<double>(largest) : std::nullopt;
}

template <class T>
void copy_band(T alpha, const ConstBand<T>& A, const Matrix<T>& B)
{
    share_blocks(A, [&](Index i, Index j, Index rows, Index cols) {
        kernels::table<T>().copy.copy(alpha, block(A, i, j, rows, cols), &B(i, j), B.col_stride);
    });
}

template <class T>
void set_band(T off_diagonal, T on_diagonal, const Band<T>& A)
{
    share_blocks(A, [&](Index i, Index j, Index rows, Index cols) {
        kernels::table<T>().copy.set(off_diagonal, block(A, i, j, rows, cols));
        for (Index d = std::max(i, j); d < std::min(i + rows, j + cols); ++d) {
            A.matrix(d, d) = on_diagonal;
        }
    });
}

template <class T>
void omatcopy(T alpha, const ConstMatrix<T>& A, const Matrix<T>& B)
{
    if (B.empty()) {
        return;
    }
    if (B.row_stride != 1) {
        omatcopy(alpha, A.transposed(), B.transposed());
    } else if (alpha == T(0)) {
        set_band(alpha, alpha, whole(B));
    } else if (A.row_stride == 1) {
        copy_band(alpha, whole(A), B);
    } else {
        transpose(alpha, A, B);
    }
}

template <class T>
void imatcopy(T alpha, const Matrix<T>& A, const Matrix<T>& B)
{
    if (B.empty() || alpha == T(0)) {
        omatcopy(alpha, A, B);
        return;
    }
    if (B.row_stride != 1) {
        imatcopy(alpha, A.transposed(), B.transposed());
        return;
    }
    if (A.row_stride == 1) {
        shift_columns(A, B);
    } else if (A.rows == A.cols && A.row_stride == B.col_stride) {
        transpose_square_in_place(alpha, B, A.conj);
        return;
    } else if (const Scratch<T> memory(B.rows * B.cols); memory) {
        const Matrix<T> result = column_major(memory.data(), B.rows, B.cols, B.rows);
        omatcopy(alpha, A, result);
        omatcopy(T(1), result, B);
        return;
    } else {
        follow_moves(A, B);
    }
    if (alpha != T(1) || A.conj) {
        omatcopy(alpha, A.conj ? B.conjugated() : B, B);
    }
}

template decltype(round_to_single<double>) round_to_single<double>;
template decltype(round_to_single<ComplexDouble>) round_to_single<ComplexDouble>;
MORSE_FOR_ALL_SCALARS(copy_band);
MORSE_FOR_ALL_SCALARS(set_band);
MORSE_FOR_ALL_SCALARS(omatcopy);
MORSE_FOR_ALL_SCALARS(imatcopy);

} // namespace morse::blas
