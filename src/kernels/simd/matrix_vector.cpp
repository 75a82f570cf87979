// Products of a matrix and a vector.
#include "kernels/simd/fill.hpp"

#include "kernels/column_group.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// The shift that aligns the runs of every column, where there is one and the columns repay a further edge.
template <class T>
MORSE_INLINE Index aligning_shift(const Columns<const T>& A)
{
    const bool pays = A.rows >= 8 * width<T> && A.growth == 0 && A.ld % width<T> == 0;
    return pays ? misalignment(A.data) : 0;
}

template <class T>
const T* multiply(const Columns<const T>& matrix, const T* x, T* sums)
{
    const Columns<const T> A = matrix;
    const Index shift = aligning_shift(A);
    clear_sums(sums, shift + A.rows);
    for_each_group<group_size<T>>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        add_columns(ColumnGroup<T, G>(A, j), A.conj, {0, A.rows}, shift, x + j, sums + shift);
    });
    return sums + shift;
}

template <class T>
const T* multiply_transposed(const Columns<const T>& matrix, const T* x, T* sums)
{
    const Columns<const T> A = matrix;
    const Index shift = aligning_shift(A);
    for_each_group<group_size<T>>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        dot_columns(ColumnGroup<T, G>(A, j), A.conj, {0, A.rows}, shift, x, sums + j);
    });
    return sums;
}

template <class T>
const T* multiply_symmetric(const Columns<const T>& matrix, Index diagonal, Symmetry symmetry, const T* x,
                            T* sums)
{
    const Columns<const T> A = matrix;
    const bool hermitian = is_complex<T> && symmetry == Symmetry::Hermitian;
    const Some first_element{leading_bits<T>(1)};
    const Some on_diagonal = hermitian ? Some{1} : first_element;
    T* const dots = sums + round_up(A.rows, sums_padding);
    clear_sums(sums, A.rows);

    constexpr int largest_group = group_size<T> * vector_registers / 32;
    for_each_group<largest_group>(0, A.cols, [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        const ColumnGroup<T, G> group(A, j);
        Combination<T, G> combination(x + diagonal + j, A.conj);
        Dots<T, G> mirrored;
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            const Index i = diagonal + j + c;
            mirrored.add(c, load_run(group[c] + i, on_diagonal), load_run(x + i, first_element), Whole());
        }
        group.sweep({0, A.rows}, 0, [&](Index i, auto lanes) MORSE_INLINE_LAMBDA {
            const Run<T> x_run = load_run(x + i, lanes.in_any());
            MORSE_UNROLL
            for (int c = 0; c < G; ++c) {
                const Run<T> a = load_run(group[c] + i, lanes.in_column(c));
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
    kernels = {multiply<T>, multiply_transposed<T>, multiply_symmetric<T>};
}

template void fill(MatrixVectorKernels<float>&);
template void fill(MatrixVectorKernels<double>&);
template void fill(MatrixVectorKernels<ComplexFloat>&);
template void fill(MatrixVectorKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
