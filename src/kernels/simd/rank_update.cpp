// Updates of a matrix by outer products.
#include <utility>

#include "kernels/simd/fill.hpp"

#include "kernels/run_access.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Updates four long columns at a time, since memory needs several streams to reach its speed. They lie a
/// width apart, and so are aligned alike. Returns how many columns that covers.
template <class T>
HWY_NOINLINE Index update_spread(const Columns<T>& A, const OuterProduct<T>& term, bool conjugate_x,
                                 bool conjugate_y)
{
    constexpr int W = width<T>;
    const Factor<T, 1> alpha(term.alpha, conjugate_y);
    const T* const x = term.x;
    const Index spacing = W * A.ld;
    const Index covered = A.cols & -(4 * W);
    for (Index j = 0; j < covered; j += j % W == W - 1 ? 3 * W + 1 : 1) {
        const auto factor = [&](int c) MORSE_INLINE_LAMBDA {
            return Factor<T>(value_of(alpha.times(Run<T, 1>::load(term.y + (j + c * W) * term.incy))),
                             conjugate_x);
        };
        const Factor<T> factors[] = {factor(0), factor(1), factor(2), factor(3)};
        T* const first = A.column(j);
        for_each_run(A.rows, first, [&]<int N>(Count<N>, Index i) MORSE_INLINE_LAMBDA {
            const auto x_run = Run<T, N>::load(x + i).held();
            // Loads go first: a load waits for a store that lies a multiple of 4 KiB away.
            Run<T, N> sums[4];
            MORSE_UNROLL
            for (int c = 0; c < 4; ++c) {
                sums[c] = factors[c].times_plus(x_run, Run<T, N>::load(first + c * spacing + i));
            }
            MORSE_UNROLL
            for (int c = 0; c < 4; ++c) {
                sums[c].store(first + c * spacing + i);
            }
        });
    }
    return covered;
}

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

template <class T>
void update_once(const Columns<T>& A, const OuterProduct<T>* term, bool conjugate_x, bool conjugate_y)
{
    if (A.rows < 12 * width<T> || !A.is_dense()) {
        return update<1>(A, term, conjugate_x, conjugate_y);
    }
    const Index done = update_spread(A, *term, conjugate_x, conjugate_y);
    const OuterProduct<T> rest{term->alpha, term->x, term->y + done * term->incy, term->incy};
    update<1>(A.block({0, A.rows}, {done, A.cols}), &rest, conjugate_x, conjugate_y);
}

} // namespace

template <class T>
void fill(RankUpdateKernels<T>& kernels)
{
    kernels = {{update_once<T>, update<2, T>}};
}

template void fill(RankUpdateKernels<float>&);
template void fill(RankUpdateKernels<double>&);
template void fill(RankUpdateKernels<ComplexFloat>&);
template void fill(RankUpdateKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
