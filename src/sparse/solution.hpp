// Restarts a method, and keeps the best solution whose true residual has been checked.
#pragma once

#include "sparse/call.hpp"
#include "sparse/krylov/measures.hpp"

namespace morse::sparse {

/// One right-hand side, and the best solution whose true residual is known. Methods only propose corrections.
class Solution {
public:
    explicit Solution(Call& call, bool is_adjoint = false)
        : call_(call), recorder_(call.recorder), is_adjoint_(is_adjoint)
    {
    }

    double residual = 0;
    Index iterations = 0;
    /// The last method worked well until rounding stopped it, so a stronger one would do no better.
    bool is_at_rounding = false;
    /// The monitor has asked for that, maybe in the iteration that converged.
    bool was_stopped = false;

    void start(const void* b, const void* guess)
    {
        recorder_.restart();
        recorder_.machine().load(b, b_.data);
        residual = size_ = length(b_, saved_);
        tolerance_ = std::max(call_.rtol() * size_, call_.options.atol);
        iterations = 0;
        is_zero_ = true;
        if (guess != nullptr && size_ != 0) {
            recorder_.settled().load(guess, x_.data);
            is_zero_ = false;
            residual = residual_of(x_);
        }
    }

    /// For A x = 0.
    void start_homogeneous(const Vec& guess, double tolerance)
    {
        b_.clear();
        x_ = guess;
        size_ = 0;
        tolerance_ = tolerance;
        iterations = 0;
        is_zero_ = false;
        residual = residual_of(x_);
    }

    bool is_finite() const { return std::isfinite(residual) && std::isfinite(size_); }
    bool has_converged() const { return is_finite() && residual <= tolerance_; }
    double relative_residual() const { return size_ == 0 ? 0 : residual / size_; }
    /// The reduction that is still needed, as far as one run can give it.
    double target() const { return std::max(tolerance_ / residual, call_.A.precision.epsilon()); }

    void write_unit_residual(Vec& to)
    {
        if (!is_zero_ && !has_residual_) {
            residual_of(x_);
        }
        to = Scalar(recorder_, 1 / residual) * (is_zero_ ? b_ : r_);
        has_residual_ = false;
    }

    /// x over its length, if it has one.
    bool write_direction(Vec& to)
    {
        const double size = is_zero_ ? 0 : length(x_, saved_);
        if (size > 0) {
            to = Scalar(recorder_, 1 / size) * x_;
        }
        return size > 0;
    }

    /// Whether x is so large, or the tolerance so small, that rounding errors in A x explain the residual.
    bool is_all_rounding() { return !is_zero_ && residual <= rounding_in_product(matrix(), x_); }

    /// Takes a solution for the unit residual, if it is an improvement.
    void try_correction(const Vec& correction)
    {
        const Sum step = Scalar(recorder_, residual) * correction;
        trial_ = is_zero_ ? step : x_ + step;
        const double found = residual_of(trial_);
        has_residual_ = std::isless(found, residual);
        has_met_nan_ = !std::isfinite(found);
        if (has_residual_) {
            swap(x_, trial_);
            residual = found;
            is_zero_ = false;
        }
    }

    /// Restarts the method for as long as that helps.
    Status improve(Method method, Search::Setting setting, Index limit, const Reporter& reporter)
    {
        constexpr int most_fruitless_runs = 3;
        const double first_residual = residual;
        is_at_rounding = was_stopped = false;
        double margin = 1;
        for (int fruitless = 0; iterations < limit;) {
            const double before = residual;
            const Watch watch = run(method, setting, margin * target(), limit, reporter);
            const Status verdict =
                has_met_nan_ && watch.verdict != Status::Stopped ? Status::NotFinite : watch.verdict;
            was_stopped = watch.verdict == Status::Stopped;
            if (has_converged()) {
                return Status::Success;
            }
            if (verdict == Status::IterationLimit || verdict == Status::Stopped) {
                return verdict;
            }
            if (verdict != Status::Success && verdict != Status::Breakdown && residual > before / 2) {
                return verdict;
            }
            // GMRES restarts as a matter of course, and may be slow for a while.
            fruitless = residual < (watch.is_halted() ? 0.9 : 0.9999) * before ? 0 : fruitless + 1;
            if (fruitless == most_fruitless_runs) {
                is_at_rounding =
                    watch.is_halted() && verdict == Status::Success && residual < 1e-3 * first_residual;
                return verdict == Status::Breakdown ? verdict : Status::Stagnation;
            }
            setting.follows_breakdown = verdict != Status::Success;
            margin = watch.is_halted() && verdict == Status::Success ? 0.5 : margin;
        }
        return Status::IterationLimit;
    }

    /// Solves afresh for all of b but its part along the unit vector w, which no A x has. Keeps the better x.
    /// Returns whether that part alone misses the tolerance.
    bool fit_around(const Vec& w, Method method, const Search::Setting& setting, Index limit,
                    const Reporter& reporter)
    {
        Vec kept(recorder_);
        swap(x_, kept);
        const bool was_zero = std::exchange(is_zero_, true);
        const double before = std::exchange(residual, size_);
        write_unit_residual(r_);
        const double unreachable = recorder_.value(abs(dot(w, r_)));
        const double allowed = target();
        was_stopped = run(method, setting, allowed / 4, limit, reporter, &w).verdict == Status::Stopped;
        if (before < residual) {
            swap(x_, kept);
            is_zero_ = was_zero;
            residual = before;
            has_residual_ = false;
        }
        return unreachable > allowed;
    }

    void store(void* x)
    {
        recorder_.restart();
        if (is_zero_) {
            x_.clear();
        }
        recorder_.settled().store(x_.data, x);
    }

private:
    double residual_of(const Vec& x)
    {
        // The product would ignore an element whose column is empty.
        if (const double size = length(x, saved_); !std::isfinite(size)) {
            has_residual_ = false;
            return size;
        }
        r_ = matrix() * x;
        r_ = b_ - r_;
        has_residual_ = true;
        return length(r_, saved_);
    }

    Map& matrix() { return call_.matrix(is_adjoint_); }

    Watch run(Method method, const Search::Setting& setting, double goal, Index limit, Reporter reporter,
              const Vec* ignored = nullptr)
    {
        Watch watch;
        watch.target = goal;
        watch.best = 1;
        watch.limit = limit - iterations;
        // CG's error falls steadily, whatever its residual does.
        if (method != Method::Cg && method != Method::BlockCg) {
            watch.ceiling = 1 / call_.A.precision.epsilon();
            watch.patience = 2000;
        }
        reporter.iterations_before = iterations;
        reporter.scale = relative_residual();
        write_unit_residual(r_);
        if (ignored != nullptr) {
            r_ -= dot(*ignored, r_) * *ignored;
        }
        trial_.clear();
        Search search(setting, r_, trial_, saved_, watch, reporter);
        run_method(method, search);
        watch = search.finish();
        iterations += watch.iterations;
        has_met_nan_ = false;
        if (watch.best_iteration > 0) {
            try_correction(watch.best_iteration == watch.iterations ? trial_ : saved_);
        }
        return watch;
    }

    Call& call_;
    Recorder& recorder_;
    bool is_adjoint_;
    Vec b_{recorder_};
    Vec x_{recorder_};
    Vec r_{recorder_};
    Vec trial_{recorder_};
    Vec saved_{recorder_};
    double size_ = 0; ///< Of b.
    double tolerance_ = 0;
    bool is_zero_ = true;       ///< x is, though x_ does not say so.
    bool has_residual_ = false; ///< r_ is that of x_.
    bool has_met_nan_ = false;
};

} // namespace morse::sparse
