#include "sparse/multigrid/cycle.hpp"

#include "blas/level2.hpp"
#include "kernels/family.hpp"
#include "lapack/factor.hpp"
#include "lapack/inverse.hpp"

namespace morse::sparse {

template <class S>
Cycle<S>::Vector::Vector(Index rows) : elements_(round_up(rows, slice_rows) + 2 * slice_rows)
{
    std::fill(elements_.data(), data(), S(0));
    std::fill(data() + rows, elements_.end(), S(0));
}

template <class S>
void Cycle<S>::add_level(Smoother<S> smoother, const Aggregates* aggregates)
{
    kernels_ = kernels::family<kernels::CycleKernels<S>>();
    const Index rows = smoother.rows;
    Level& level = levels_.emplace_back();
    level.smoother = std::move(smoother);
    level.aggregates = aggregates;
    level.r = Vector(rows);
    level.x = Vector(rows);
    if (levels_.size() == 1) {
        return;
    }
    level.first = Vector(rows);

    level.second = Vector(rows);
    // The work on each level must fall geometrically, however slowly the matrices shrink.
    const double allowed = 1.25 * std::pow(0.7, static_cast<double>(levels_.size() - 1));
    if (2 * visits_ * static_cast<double>(level.smoother.nonzeros) <=
        allowed * static_cast<double>(levels_[0].smoother.nonzeros)) {
        visits_ *= 2;
        // Below 2, the weight keeps a Hermitian cycle definite. Convection falls less short, and bears less.
        level.weight = 1.6F - 0.4F * std::min(1.0F, 8 * levels_[levels_.size() - 2].aggregates->skew);
    }
}

template <class S>
void Cycle<S>::solve_last_level(Array<Double<S>> matrix, double negligible)
{
    const Index n = levels_.back().smoother.rows;
    const auto A = column_major(matrix.data(), n, n, n);
    Array<lapack::Pivot> pivots(n);
    exact_work_ = Array<Double<S>>(64 * n);
    lapack::getrf(A, pivots.data());
    for (Index j = 0; j < n; ++j) {
        if (abs1(A(j, j)) <= negligible) {
            A(j, j) = 1;
        }
    }
    lapack::getri(A, pivots.data(), {exact_work_.data(), exact_work_.size(), 1});
    inverse_ = std::move(matrix);
    levels_.back().weight = 0;
}

template <class S>
void Cycle<S>::solve_exactly(const S* r, S* y)
{
    using D = Double<S>;
    const Index n = levels_.back().smoother.rows;
    D* const right = exact_work_.data();
    D* const solution = right + n;
    std::copy_n(r, n, right);
    blas::gemv<D>(1, column_major(inverse_.data(), n, n, n), {right, n, 1}, 0, {solution, n, 1});
    std::transform(solution, solution + n, y, [](D x) { return static_cast<S>(x); });
}

template <class S>
template <class Step>
void Cycle<S>::on_slices(const Level& level, const Step& step)
{
    level.smoother.blocks.each(
        0.3, [&](Index block, Span rows) { step(block, rows.first, round_up(rows.end, slice_rows)); });
}

template <class S>
void Cycle<S>::run()
{
    // A NaN in an earlier residual would have spread to the padding.
    for (Level& level : levels_) {
        std::fill_n(level.r.data() + level.smoother.rows, slice_rows, S(0));
    }
    cycle(0, vector(), vector());
}

template <class S>
void Cycle<S>::cycle(Index depth, const S* r, S* y)
{
    Level& level = levels_[depth];
    if (level.aggregates == nullptr && !inverse_.empty()) {
        solve_exactly(r, y);
        return;
    }
    const kernels::Splitting<S> A = level.smoother.view();
    S* const x = level.x.data();
    on_slices(level, [&](Index /*block*/, Index first, Index end) { kernels_.forward(A, first, end, r, x); });
    if (level.aggregates != nullptr) {
        restrict_residual(level, levels_[depth + 1]);
        const S* correction = coarse_correction(depth + 1);
        on_slices(level, [&](Index /*block*/, Index first, Index end) {
            kernels_.prolong(first, end, level.aggregates->of_row.data(), correction, x);
        });
    }
    const S* right = level.aggregates != nullptr ? r : nullptr;
    on_slices(level, [&](Index /*block*/, Index first, Index end) {
        kernels_.backward(A, first, end, right, x, y);
    });
}

template <class S>
void Cycle<S>::restrict_residual(Level& fine, Level& coarse)
{
    S* const sums = coarse.r.data();
    const S* inverse_pivots = coarse.smoother.inverse_pivots.data();
    on_slices(fine, [&](Index block, Index first, Index end) {
        const Span own = fine.aggregates->of_block(block);
        std::fill(sums + own.first, sums + own.end, S(0));
        kernels_.restrict_residual(fine.smoother.view(), first, end, fine.x.data(),
                                   fine.aggregates->of_row.data(), sums);
        kernels_.scale_by(own.first, own.end, inverse_pivots, sums);
    });
}

/// Piecewise constant corrections fall short, by more on each level. Two weighted visits make up for that.
template <class S>
const S* Cycle<S>::coarse_correction(Index depth)
{
    Level& level = levels_[depth];
    S* const r = level.r.data();
    S* const first = level.first.data();
    S* const second = level.second.data();
    cycle(depth, r, first);
    const float weight = level.weight;
    if (weight == 0) {
        return first;
    }
    on_slices(level, [&](Index /*block*/, Index top, Index end) {
        kernels_.subtract_product(level.smoother.view(), top, end, weight, first, r);
    });
    cycle(depth, r, second);
    on_slices(level, [&](Index /*block*/, Index top, Index end) {
        kernels_.add_and_scale(top, end, weight, second, first);
    });
    return first;
}

template class Cycle<float>;
template class Cycle<ComplexFloat>;

} // namespace morse::sparse
