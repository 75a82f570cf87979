#include "lapack/pivots.hpp"

#include <utility>

#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

constexpr int group = 4;

/// Each pivot is read once for several columns. With `Ahead`, the same rows of the next columns are fetched
/// meanwhile, since no hardware prefetcher can guess them.
template <int Cols, bool Ahead, class T>
MORSE_INLINE void swap_rows(T* data, Index row_stride, Index col_stride, Index first, const Pivot* pivots,
                            Index count, Index pivot_stride, Index step)
{
    for (T* row = data + first * row_stride; count > 0;
         --count, row += step * row_stride, pivots += step * pivot_stride) {
        T* other = data + (*pivots - 1) * row_stride;
#pragma GCC unroll 8
        for (int j = 0; j < Cols; ++j) {
            if constexpr (Ahead) {
                __builtin_prefetch(other + (j + Cols) * col_stride, 1);
            }
            std::swap(row[j * col_stride], other[j * col_stride]);
        }
    }
}

template <class T>
void swap_columns(const Matrix<T>& A, runtime::Range cols, Index first, const Vector<const Pivot>& pivots,
                  Direction direction)
{
    const Index step = direction == Direction::Forward ? 1 : -1;
    const Index start = direction == Direction::Forward ? 0 : pivots.size - 1;
    const auto swap = [&]<int Cols, bool Ahead>(Index j) {
        swap_rows<Cols, Ahead>(&A(0, j), A.row_stride, A.col_stride, first + start, &pivots[start],
                               pivots.size, pivots.stride, step);
    };
    const Index end = cols.first + cols.count;
    Index j = cols.first;
    if (A.col_stride >= 256) {
        for (; j + 2 * group <= end; j += group) {
            swap.template operator()<group, true>(j);
        }
    }
    for (; j + group <= end; j += group) {
        swap.template operator()<group, false>(j);
    }
    for (; j < end; ++j) {
        swap.template operator()<1, false>(j);
    }
}

} // namespace

template <class T>
void laswp(const Matrix<T>& A, Index first, const Vector<const Pivot>& pivots, Direction direction)
{
    if (pivots.size == 0) {
        return;
    }
    if (A.cols == 1 && direction == Direction::Forward) {
        swap_rows<1, false>(A.data, A.row_stride, 0, first, pivots.data, pivots.size, pivots.stride, 1);
        return;
    }
    const int threads = runtime::threads_for(static_cast<double>(pivots.size * A.cols) / 2);
    runtime::parallel_for(threads, threads, [&](Index piece) {
        swap_columns(A,
                     threads == 1 ? runtime::Range{0, A.cols} : runtime::share(A.cols, group, threads, piece),
                     first, pivots, direction);
    });
}

MORSE_FOR_ALL_SCALARS(laswp);

} // namespace morse::lapack
