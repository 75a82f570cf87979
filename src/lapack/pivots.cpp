#include "lapack/pivots.hpp"

#include <utility>

#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

/// Each pivot is read once for several columns, whose cache misses then overlap.
template <int Cols, class T>
void swap_rows(const Matrix<T> A, Index first, const Vector<const Pivot> pivots, Direction direction)
{
    const Index step = direction == Direction::Forward ? 1 : -1;
    Index i = direction == Direction::Forward ? 0 : pivots.size - 1;
    for (Index left = pivots.size; left > 0; --left, i += step) {
        T* row = &A(first + i, 0);
        T* other = &A(pivots[i] - 1, 0);
#pragma GCC unroll 8
        for (int j = 0; j < Cols; ++j) {
            std::swap(row[j * A.col_stride], other[j * A.col_stride]);
        }
    }
}

} // namespace

template <class T>
void laswp(const Matrix<T>& A, Index first, const Vector<const Pivot>& pivots, Direction direction)
{
    constexpr int group = 4;
    const int threads = runtime::threads_for(static_cast<double>(pivots.size) * static_cast<double>(A.cols));
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [begin, count] =
            threads == 1 ? runtime::Range{0, A.cols} : runtime::share(A.cols, group, threads, piece);
        Index j = begin;
        for (; j + group <= begin + count; j += group) {
            swap_rows<group>(A.col_range(j, group), first, pivots, direction);
        }
        for (; j < begin + count; ++j) {
            swap_rows<1>(A.col_range(j, 1), first, pivots, direction);
        }
    });
}

MORSE_FOR_ALL_SCALARS(laswp);

} // namespace morse::lapack
