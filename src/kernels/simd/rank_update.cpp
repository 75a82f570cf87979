// Updates of a matrix by outer products.
#include "kernels/simd/fill.hpp"

#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <int Rank, class T>
void update(const Columns<T>& matrix, const OuterProduct<T>* terms, bool conjugate_x, bool conjugate_y)
{
    const Columns<T> A = matrix;
    const OuterProduct<T> first = terms[0];
    const OuterProduct<T> second = terms[Rank - 1];
    const auto factor_of = [&](const OuterProduct<T>& term, Index j) MORSE_INLINE_LAMBDA {
        const Factor<T, 1> alpha(term.alpha, conjugate_y);
        return Factor<T>(value_of(alpha.times(Run<T, 1>::load(term.y + j * term.incy))), conjugate_x);
    };
    T* column = A.data;
    for (Index j = 0, ld = A.ld; j < A.cols; ++j, column += ld, ld += A.growth) {
        const Span rows = A.rows_of({j, j + 1});
        const Factor<T> first_factor = factor_of(first, j);
        const Factor<T> second_factor = factor_of(second, j);
        T* const a = column + rows.first;
        const T* const first_x = first.x + rows.first;
        const T* const second_x = second.x + rows.first;
        for_each_run(std::max<Index>(0, rows.size()), a, [&]<int N>(Count<N>, Index i) MORSE_INLINE_LAMBDA {
            auto sum = first_factor.times_plus(Run<T, N>::load(first_x + i), Run<T, N>::load(a + i));
            if constexpr (Rank == 2) {
                sum = second_factor.times_plus(Run<T, N>::load(second_x + i), sum);
            }
            sum.store(a + i);
        });
    }
}

} // namespace

template <class T>
void fill(RankUpdateKernels<T>& kernels)
{
    kernels = {{update<1, T>, update<2, T>}};
}

template void fill(RankUpdateKernels<float>&);
template void fill(RankUpdateKernels<double>&);
template void fill(RankUpdateKernels<ComplexFloat>&);
template void fill(RankUpdateKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
