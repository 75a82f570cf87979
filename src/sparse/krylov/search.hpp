// One run of a method, from x = 0 and a residual of length 1. The caller checks what it finds, and restarts.
#pragma once

#include "sparse/krylov/recorder.hpp"
#include "sparse/options.hpp"

namespace morse::sparse {

/// Tells the caller's monitor of each iteration.
struct Reporter {
    int (*monitor)(void* context, std::int64_t column, std::int64_t iteration, double residual) = nullptr;
    void* context = nullptr;
    Index column = 0;
    Index iterations_before = 0;
    double scale = 1; ///< Of residuals.

    bool asks_to_stop(Index iteration, double residual) const
    {
        return monitor != nullptr &&
               monitor(context, column, iterations_before + iteration, scale * residual) != 0;
    }
};

/// Applies a preconditioner, if there is one.
class Preconditioning {
public:
    Preconditioning() = default;
    Preconditioning(Recorder& recorder, Map* M);

    /// M r. It lasts until r or `room` changes, since only a general M is worth writing out.
    Input operator()(const Input& r, Vec& room) const;
    /// Whether it treats each element by itself, at no cost in passes.
    bool is_pointwise() const { return M_ == nullptr || is_diagonal_; }

private:
    Map* M_ = nullptr;
    bool is_diagonal_ = false;
};

class Search {
public:
    struct Setting {
        Map* A;
        Map* M;
        Map* A_adjoint; ///< These two are for QMR.
        Map* M_adjoint;
        int restart;
        int shadow;
        bool follows_breakdown;
    };

    /// `saved` gets the best x, unless that is the last.
    Search(const Setting& chosen, Vec& residual, Vec& solution, Vec& saved, const Watch& watch,
           const Reporter& reporter);

    Recorder& recorder;
    const Setting setting;
    Map& A;
    const Preconditioning M;
    Vec& r;
    Vec& x;

    /// Whether another iteration is wanted. It may say so for a few after the halt, which then do nothing.
    bool is_running();
    /// Ends an iteration, in which x += step has this residual.
    void advance(Sum step, const Scalar& residual) { recorder.advance(x, saved_, std::move(step), residual); }
    /// For a method that keeps its scalars on the host, and whose residuals never rise. Returns is_running().
    bool note(double residual);
    /// Waits for the machine.
    bool would_converge(const Scalar& residual)
    {
        return std::islessequal(recorder.value(residual), watch_.target);
    }
    void halt(Status reason) { watch_.halt(0, reason); }
    /// A first vector for the dual space.
    Vec shadow();

    /// Completes x. A watch that has not halted means that the method wants a restart.
    const Watch& finish();

private:
    void report();

    Vec& saved_;
    Watch watch_;
    const Reporter& reporter_;
    Index reported_ = 0;
    Index asked_ = 0;
};

void gmres(Search& s);
void run_method(Method method, Search& search);

} // namespace morse::sparse
