// The multigrid cycle, in single precision.
//
// A residual is kept divided by its level's pivots, so all vectors have the solution's units.
#pragma once

#include "sparse/multigrid/aggregation.hpp"
#include "sparse/multigrid/smoother.hpp"

namespace morse::sparse {

template <class S>
class Cycle {
public:
    /// Levels come finest first. The aggregates, null for the last level, must outlive this.
    void add_level(Smoother<S> smoother, const Aggregates* aggregates);
    /// Has the last level solved exactly. Its matrix is dense, column-major, and divided by its pivots.
    /// A direction in which it is below `negligible` counts as a null space.
    void solve_last_level(Array<Double<S>> matrix, double negligible);

    const Smoother<S>& smoother(Index level) const { return levels_[level].smoother; }
    /// That of each of a coarse level's two visits, or 0 if it gets only one.
    float weight(Index level) const { return levels_[level].weight; }
    /// The inverse of what solve_last_level() was given, if anything.
    const Array<Double<S>>& inverse() const { return inverse_; }
    /// Where the finest level's residual goes. run() replaces it by the correction.
    S* vector() { return levels_[0].r.data(); }
    void run();

private:
    /// With a slice of zeros at either end.
    class Vector {
    public:
        Vector() = default;
        explicit Vector(Index rows);
        S* data() { return elements_.data() + slice_rows; }

    private:
        Array<S> elements_;
    };

    struct Level {
        Smoother<S> smoother;
        const Aggregates* aggregates = nullptr;
        float weight = 0;
        Vector r, x, first, second;
    };

    template <class Step>
    static void on_slices(const Level& level, const Step& step);
    void cycle(Index depth, const S* r, S* y);
    void restrict_residual(Level& fine, Level& coarse);
    const S* coarse_correction(Index depth);
    void solve_exactly(const S* r, S* y);

    kernels::CycleKernels<S> kernels_{};
    std::vector<Level> levels_;
    double visits_ = 1; ///< To the last level so far, in one cycle.
    Array<Double<S>> inverse_;
    Array<Double<S>> exact_work_;
};

} // namespace morse::sparse
