// Updates of a matrix by outer products.
#include <utility>

#include "kernels/simd/fill.hpp"

#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <int Rank, class T>
void update(const Columns<T>& A, const OuterProduct<T>* terms, bool conjugate_x, bool conjugate_y)
{
    const Factor<T, 1> first_alpha(terms[0].alpha, conjugate_y);
    const Factor<T, 1> second_alpha(terms[Rank - 1].alpha, conjugate_y);
    const T* const first_x = terms[0].x;
    const T* const second_x = terms[Rank - 1].x;
    Vector<const T> first_y{terms[0].y, A.cols, terms[0].incy};
    Vector<const T> second_y{terms[Rank - 1].y, A.cols, terms[Rank - 1].incy};
    const auto next_factor = [&](const Factor<T, 1>& alpha, Vector<const T>& y) MORSE_INLINE_LAMBDA {
        const T* const element = std::exchange(y.data, y.data + y.stride);
        return Factor<T>(value_of(alpha.times(Run<T, 1>::load(element))), conjugate_x);
    };
    const auto for_each_column = [&](const auto& rows_of) MORSE_INLINE_LAMBDA {
        T* column = A.data;
        const Index growth = A.growth;
        for (Index j = 0, cols = A.cols, ld = A.ld; j < cols; ++j, column += ld, ld += growth) {
            const Span rows = rows_of(j);
            const Factor<T> first_factor = next_factor(first_alpha, first_y);
            const Factor<T> second_factor = next_factor(second_alpha, second_y);
            for_each_run(
                rows.size(), column + rows.first, [&]<int N>(Count<N>, Index offset) MORSE_INLINE_LAMBDA {
                    const Index i = rows.first + offset;
                    auto sum =
                        first_factor.times_plus(Run<T, N>::load(first_x + i), Run<T, N>::load(column + i));
                    if constexpr (Rank == 2) {
                        sum = second_factor.times_plus(Run<T, N>::load(second_x + i), sum);
                    }
                    sum.store(column + i);
                });
        }
    };
    const Outline outline{A.rows, A.cols, A.below, A.above};
    if (Rank == 1 && outline.is_rectangle()) {
        for_each_column([&](Index /*j*/) { return Span{0, outline.rows}; });
    } else {
        for_each_column([&](Index j) { return outline.rows_of({j, j + 1}); });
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
