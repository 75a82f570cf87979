#include "lapack/rotations.hpp"

#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

/// Every variant of lasr, as rotations of one pivot with one line after another. See kernels::RotationSweep.
template <class T>
struct Sweep {
    T* pivot;
    Matrix<T> lines;
    Vector<const Real<T>> c;
    Vector<const Real<T>> s;
    Real<T> sign;
    bool pivot_travels;

    /// Rotations [t, t + count), on rows [i, i + rows).
    Sweep block(Index i, Index t, Index rows, Index count) const
    {
        T* start = pivot + i * lines.row_stride + (pivot_travels ? t * lines.col_stride : 0);
        return {start,        lines.block(i, t, rows, count), c.segment(t, count), s.segment(t, count), sign,
                pivot_travels};
    }

    /// Real rotations treat a contiguous complex line as a real one of twice the length.
    void run_contiguous() const
    {
        using R = Real<T>;
        const Matrix<R> reals{reinterpret_cast<R*>(lines.data), lines.rows * parts<T>, lines.cols, 1,
                              lines.col_stride * parts<T>};
        kernels::table<T>().transforms.rotate(
            {reinterpret_cast<R*>(pivot), reals, c, s, sign, pivot_travels});
    }
};

/// Passes down a few lines at a time, as the hardware prefetches them.
template <class T>
void sweep_contiguous(const Sweep<T>& sweep)
{
    const Matrix<T>& A = sweep.lines;
    const Index group = A.rows * Index{sizeof(T)} > 1024 ? 8 : 64;
    for (Index t = 0; t < A.cols; t += group) {
        sweep.block(0, t, A.rows, std::min(group, A.cols - t)).run_contiguous();
    }
}

/// Lines that lie across memory are transposed to the stack and back, a block at a time.
template <class T>
void sweep_strided(const Sweep<T>& sweep)
{
    constexpr Index height = 256 / sizeof(T);
    constexpr Index width = 64;
    const auto transpose = kernels::table<T>().copy.transpose;
    const Matrix<T>& A = sweep.lines;
    const bool is_reversed = A.col_stride < 0;
    StackBuffer<T, height*(width + 2)> buffer;
    for (Index i = 0; i < A.rows; i += height) {
        for (Index t = 0; t < A.cols; t += width) {
            const Sweep<T> part =
                sweep.block(i, t, std::min(height, A.rows - i), std::min(width, A.cols - t));
            const Matrix<T> stored = is_reversed ? part.lines.cols_reversed() : part.lines;
            const Matrix<T> copy = column_major(buffer.data() + height, stored.rows, stored.cols, height);
            Sweep<T> turned = part;
            turned.lines = is_reversed ? copy.cols_reversed() : copy;
            turned.pivot = &turned.lines(0, -1);
            for (Index r = 0; r < copy.rows; ++r) {
                turned.pivot[r] = part.pivot[r * A.row_stride];
            }
            transpose(T(1), stored.transposed(), copy.data, height);
            turned.run_contiguous();
            transpose(T(1), copy, stored.data, stored.row_stride);
            for (Index r = 0; r < copy.rows; ++r) {
                part.pivot[r * A.row_stride] = turned.pivot[r];
            }
        }
    }
}

} // namespace

template <class T>
void lasr(Planes planes, Direction direction, const Real<T>* c, const Real<T>* s, const Matrix<T>& A)
{
    const Index count = A.cols - 1;
    if (count <= 0 || A.rows <= 0) {
        return;
    }
    const bool is_backward = direction == Direction::Backward;
    const bool pivot_is_last = planes == Planes::Adjacent ? is_backward : planes == Planes::WithLast;
    Sweep<T> sweep{&A(0, pivot_is_last ? count : 0),
                   A.col_range(pivot_is_last ? 0 : 1, count),
                   {c, count, 1},
                   {s, count, 1},
                   Real<T>(pivot_is_last ? -1 : 1),
                   planes == Planes::Adjacent};
    if (is_backward) {
        sweep.lines = sweep.lines.cols_reversed();
        sweep.c = sweep.c.reversed();
        sweep.s = sweep.s.reversed();
    }
    const bool is_contiguous = A.row_stride == 1 || A.rows == 1;
    const auto run = is_contiguous ? sweep_contiguous<T> : sweep_strided<T>;
    // Threads that write neighbouring parts of short columns fight over cache lines.
    constexpr Index least_bytes = 4096;
    const Index most_threads =
        is_contiguous ? std::max<Index>(A.rows * Index{sizeof(T)} / least_bytes, 1) : A.rows;
    const int wanted = runtime::threads_for(blas::pass_time(A) * (is_contiguous ? 1 : 2));
    const auto threads = static_cast<int>(std::min<Index>(wanted, most_threads));
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, rows] =
            threads == 1 ? runtime::Range{0, A.rows} : runtime::share(A.rows, 16, threads, piece);
        run(sweep.block(first, 0, rows, count));
    });
}

MORSE_FOR_ALL_SCALARS(lasr);

} // namespace morse::lapack
