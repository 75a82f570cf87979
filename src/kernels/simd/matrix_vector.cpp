// Products of a matrix and a vector.
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/column_group.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Whether columns are long enough for aligned loads to repay a further edge.
template <class T>
MORSE_INLINE bool is_worth_aligning(Index rows)
{
    return rows >= 7 * width<T>;
}

/// Calls body(group, j) for groups whose columns are a width apart, and returns how many columns they cover.
/// Such columns are all aligned alike whatever the leading dimension, and follow those of the group before.
template <class T, class Body>
MORSE_INLINE Index for_each_spread_group(const Columns<const T>& A, const Body& body)
{
    constexpr Index span = group_size<T> * width<T>;
    const Index covered = A.cols & -span;
    for (Index first = 0; first < covered; first += span) {
        for (Index j = first; j < first + width<T>; ++j) {
            body(DenseGroup<T, group_size<T>>(A.data + j * A.ld, width<T> * A.ld), j);
        }
    }
    return covered;
}

template <class T, class Body>
MORSE_INLINE void for_each_dense_group(const Columns<const T>& A, Index first, const Body& body)
{
    for_each_group<group_size<T>>(first, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        body(DenseGroup<T, G>(A.data + j * A.ld, A.ld), j);
    });
}

template <class T>
HWY_NOINLINE Index multiply_spread(const Columns<const T>& matrix, const T* x, T* sums)
{
    const Columns<const T> A = matrix;
    const bool aligned = is_worth_aligning<T>(A.rows);
    clear_sums(sums - width<T>, 1);
    clear_sums(sums + round_up(A.rows, width<T>), 1);
    return for_each_spread_group(A, [&](const auto& group, Index j) MORSE_INLINE_LAMBDA {
        add_columns(group, A.conj, {0, A.rows}, aligned ? misalignment(group[0]) : 0, x + j, width<T>, sums);
    });
}

template <class T>
const T* multiply_dense(const Columns<const T>& matrix, const T* x, T* room)
{
    T* const sums = room + width<T>;
    clear_sums(sums, matrix.rows);
    const Index done = matrix.cols >= group_size<T> * width<T> ? multiply_spread(matrix, x, sums) : 0;
    const Columns<const T> A = matrix;
    for_each_dense_group(A, done, [&](const auto& group, Index j) MORSE_INLINE_LAMBDA {
        add_columns(group, A.conj, {0, A.rows}, 0, x + j, 1, sums);
    });
    return sums;
}

template <class T>
HWY_NOINLINE Index multiply_transposed_spread(const Columns<const T>& matrix, const T* x, T* sums)
{
    const Columns<const T> A = matrix;
    return for_each_spread_group(A, [&](const auto& group, Index j) MORSE_INLINE_LAMBDA {
        StackBuffer<T, group_size<T>> dots;
        dot_columns(group, A.conj, {0, A.rows}, misalignment(group[0]), x, dots.data());
        MORSE_UNROLL
        for (int c = 0; c < group_size<T>; ++c) {
            std::memcpy(sums + j + c * width<T>, dots.data() + c, sizeof(T));
        }
    });
}

template <class T>
const T* multiply_transposed_dense(const Columns<const T>& matrix, const T* x, T* sums)
{
    const Index done = is_worth_aligning<T>(matrix.rows) ? multiply_transposed_spread(matrix, x, sums) : 0;
    const Columns<const T> A = matrix;
    for_each_dense_group(A, done, [&](const auto& group, Index j) MORSE_INLINE_LAMBDA {
        dot_columns(group, A.conj, {0, A.rows}, 0, x, sums + j);
    });
    return sums;
}

/// Whether the columns are long and apart, so that each is a new stream to the processor.
template <class T>
MORSE_INLINE bool is_worth_prefetching(const Columns<const T>& A)
{
    return A.ld * Index{sizeof(T)} >= 4096;
}

/// Starts the streams of the next group, which the processor would only find after missing.
template <int G, class T>
MORSE_INLINE void prefetch_group(const Columns<const T>& A, Index first)
{
    const Index top = std::max<Index>(0, first - A.above);
    for (Index j = first; j < std::min(first + G, A.cols); ++j) {
        const auto* bytes = reinterpret_cast<const char*>(A.column(j) + top);
        MORSE_UNROLL
        for (int line = 0; line < 4; ++line) {
            __builtin_prefetch(bytes + 64 * line);
        }
    }
}

/// Whether a band has so few diagonals that gathering each is faster than masking its columns.
template <class T>
MORSE_INLINE bool is_by_diagonals(const Columns<const T>& A, Index most)
{
    return !is_complex<T> && A.below + A.above < most && A.growth == 0;
}

/// sums += D x, or its transpose times x, where D is the diagonals of A with i - j in `offsets`. Real types
/// only.
template <class T>
HWY_NOINLINE void add_diagonals(const Columns<const T>& A, Span offsets, bool transposed, const T* x, T* sums)
{
    if constexpr (!is_complex<T>) {
        const Index stride = A.ld + 1;
        for (Index offset = offsets.first; offset < offsets.end; ++offset) {
            const Span cols = Span{-offset, A.rows - offset}.within({0, A.cols});
            const T* const a = A.data + offset + cols.first * stride;
            const T* const from = x + cols.first + (transposed ? offset : 0);
            T* const to = sums + cols.first + (transposed ? 0 : offset);
            for_each_run(std::max<Index>(0, cols.size()), to,
                         [&]<int N>(Count<N>, Index i) MORSE_INLINE_LAMBDA {
                             fused(gather<N>(a + i * stride, stride), Run<T, N>::load(from + i),
                                   Run<T, N>::load(to + i))
                                 .store(to + i);
                         });
        }
    }
}

template <class T>
const T* multiply_band(const Columns<const T>& A, const T* x, T* sums)
{
    clear_sums(sums, A.rows);
    if (is_by_diagonals(A, 3)) {
        add_diagonals(A, {-A.above, A.below + 1}, false, x, sums);
        return sums;
    }
    const bool is_large = is_worth_prefetching(A);
    for_each_group<group_size<T>>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        if (is_large) {
            prefetch_group<G>(A, j + G);
        }
        add_columns(BandGroup<T, G>(A, j), A.conj, {0, A.rows}, 0, x + j, 1, sums);
    });
    return sums;
}

/// Where the band lies inside the matrix and in one run, each column takes that run from its own top.
template <int G, class T>
MORSE_INLINE void dot_narrow_columns(const Columns<const T>& A, Index j, const T* x, T* dots)
{
    const BandGroup<T, G> group(A, j);
    const Some band{leading_bits<T>(A.below + A.above + 1)};
    Dots<T, G> sums;
    MORSE_UNROLL
    for (int c = 0; c < G; ++c) {
        const Index top = j + c - A.above;
        sums.add(c, load_run(group[c] + top, band), load_run(x + top, band), Whole());
    }
    sums.store(dots, A.conj);
}

template <class T>
const T* multiply_transposed_band(const Columns<const T>& A, const T* x, T* sums)
{
    if (is_by_diagonals(A, 3)) {
        clear_sums(sums, A.cols);
        add_diagonals(A, {-A.above, A.below + 1}, true, x, sums);
        return sums;
    }
    const bool is_narrow = A.below + A.above < width<T>;
    const bool is_large = is_worth_prefetching(A);
    for_each_group<group_size<T>>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        if (is_large) {
            prefetch_group<G>(A, j + G);
        }
        if (G == group_size<T> && is_narrow && j >= A.above && j + G + A.below <= A.rows) {
            dot_narrow_columns<G>(A, j, x, sums + j);
        } else {
            dot_columns(BandGroup<T, G>(A, j), A.conj, {0, A.rows}, 0, x, sums + j);
        }
    });
    return sums;
}

template <class T>
const T* multiply_symmetric(const Columns<const T>& A, Index diagonal, Symmetry symmetry, const T* x, T* sums)
{
    const bool hermitian = is_complex<T> && symmetry == Symmetry::Hermitian;
    const Some first_element{leading_bits<T>(1)};
    const Some on_diagonal = hermitian ? Some{1} : first_element;
    T* const dots = sums + round_up(A.rows, column_period);
    clear_sums(sums, A.rows);
    if (is_by_diagonals(A, 2)) {
        add_diagonals(A, Span{-A.above, A.below + 1}, false, x + diagonal, sums);
        add_diagonals(A, Span{std::min(diagonal, -A.above), std::max(diagonal, A.below) + 1}, true, x,
                      sums + diagonal);
        return sums;
    }

    const bool is_large = is_worth_prefetching(A);
    constexpr int largest_group = group_size<T> * vector_registers / 32;
    for_each_group<largest_group>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        const BandGroup<T, G> group(A, j);
        if (is_large) {
            prefetch_group<G>(A, j + G);
        }
        Combination<T, G> combination(x + diagonal + j, 1, A.conj);
        Dots<T, G> mirrored;
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            const Index i = diagonal + j + c;
            const Run<T> x_run =
                is_complex<T> ? load_run(x + i, first_element) : Run<T>::filled(std::real(x[i]));
            mirrored.add(c, load_run(group[c] + i, on_diagonal), x_run, first_element);
        }
        group.sweep({0, A.rows}, 0, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
            const Run<T> x_run = load_run(x + i, lanes.in_any());
            MORSE_UNROLL
            for (int c = 0; c < G; ++c) {
                const Run<T> a = load_run(group[c] + i, lanes.in_column(c)).held();
                combination.add(c, a, lanes.in_column(c));
                mirrored.add(c, a, x_run, lanes.in_column(c));
            }
            combination.add_to(sums + i);
        });
        mirrored.store(dots + j, A.conj != hermitian);
    });

    T* const beside = sums + diagonal;
    for_each_run(A.cols, beside, [&]<int N>(Count<N>, Index j) MORSE_INLINE_LAMBDA {
        (Run<T, N>::load(beside + j) + Run<T, N>::load(dots + j)).store(beside + j);
    });
    return sums;
}

} // namespace

template <class T>
void fill(MatrixVectorKernels<T>& kernels)
{
    kernels = {{multiply_dense<T>, multiply_transposed_dense<T>},
               {multiply_band<T>, multiply_transposed_band<T>},
               multiply_symmetric<T>};
}

template void fill(MatrixVectorKernels<float>&);
template void fill(MatrixVectorKernels<double>&);
template void fill(MatrixVectorKernels<ComplexFloat>&);
template void fill(MatrixVectorKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
