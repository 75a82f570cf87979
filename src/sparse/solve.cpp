#include "sparse/solve.hpp"

#include "sparse/krylov/blocks.hpp"
#include "sparse/singular.hpp"

namespace morse::sparse {
namespace {

/// Block CG's work grows as the square of its block.
constexpr Index most_block_columns = 32;

const char* meaning_of(Status status, Method method)
{
    switch (status) {
    case Status::IterationLimit:
        return "reached the limit on iterations";
    case Status::Breakdown:
        if (method == Method::Minres) {
            return "broke down: the matrix is singular, or the preconditioner is not positive definite";
        }
        return method == Method::Cg || method == Method::BlockCg || method == Method::Lobpcg
                   ? "broke down: a matrix or the preconditioner is not definite"
                   : "broke down: it had to divide by zero";
    case Status::Stagnation:
        return "stagnated";
    case Status::Divergence:
        return "diverged";
    case Status::NotFinite:
        return "met NaN or Inf";
    default:
        return "was stopped by the monitor";
    }
}

/// Takes each right-hand side through the plan.
class LinearSolve {
public:
    LinearSolve(Call& call, Index count, const Vectors& B, const Vectors& X)
        : call_(call), options_(call.options), count_(count), B_(B), X_(X),
          choices_(call.plan(options_.method, options_.setup)), solution_(call)
    {
        call.report.method = choices_[0].method;
        call.report.precond = choices_[0].setup.precond;
    }

    void run()
    {
        const bool is_in_blocks = options_.method == Method::BlockCg;
        const Index groups = is_in_blocks ? ceil_div(count_, most_block_columns) : count_;
        for (Index group = 0; group < groups; ++group) {
            const Index first = count_ * group / groups;
            const Index end = count_ * (group + 1) / groups;
            if (end - first > 1) {
                solve_block(first, end - first);
            } else {
                start(first);
                finish(first, true);
            }
        }
        if (first_failure_.status != Status::Success) {
            throw Failure(first_failure_);
        }
    }

private:
    void start(Index j) { solution_.start(B_[j], options_.uses_guess ? X_[j] : nullptr); }

    Reporter reporter_for(Index j) const
    {
        Reporter reporter = options_.reporter;
        reporter.column = j;
        return reporter;
    }

    void solve_block(Index first, Index count)
    {
        Recorder& recorder = call_.recorder;
        const VecBlock R(recorder, count);
        const VecBlock corrections(recorder, count);
        std::vector<BlockColumn> columns;
        for (Index j = 0; j < count; ++j) {
            start(first + j);
            Vec r = R[j];
            if (solution_.is_finite() && !solution_.has_converged()) {
                solution_.write_unit_residual(r);
                columns.push_back({solution_.target(), solution_.relative_residual()});
            } else {
                r.clear();
                columns.push_back({1, 0});
            }
            recorder.flush();
        }
        BlockOutcome outcome;
        const bool has_run = !is_stopped_ && run_block(R, corrections, columns, outcome);
        for (Index j = 0; j < count; ++j) {
            start(first + j);
            if (has_run && solution_.is_finite() && !solution_.has_converged()) {
                solution_.try_correction(corrections[j]);
                solution_.iterations = outcome.iterations;
            }
            finish(first + j, false);
        }
    }

    bool run_block(const VecBlock& R, const VecBlock& X, std::span<const BlockColumn> columns,
                   BlockOutcome& outcome)
    {
        if (std::ranges::all_of(columns, [](const BlockColumn& column) { return column.scale == 0; })) {
            return false;
        }
        try {
            std::span<const Choice> choices = choices_;
            const Search::Setting setting = call_.set_up_first(choices);
            outcome = block_cg(call_.recorder, *setting.A, Preconditioning(call_.recorder, setting.M), R, X,
                               columns, call_.most_iterations(), options_.reporter);
        } catch (const Failure& trouble) {
            // Each column will meet it again, and report it.
            if (trouble.status != Status::ZeroPivot) {
                throw;
            }
            return false;
        }
        is_stopped_ = outcome.was_stopped;
        return true;
    }

    void finish(Index j, bool reports_start)
    {
        Failure ending;
        if (!solution_.is_finite()) {
            ending = failure(Status::NotFinite,
                             "right-hand side %td, its guess or their product holds NaN or Inf", j);
        } else {
            is_stopped_ = is_stopped_ ||
                          (reports_start && reporter_for(j).asks_to_stop(0, solution_.relative_residual()));
            if (!solution_.has_converged()) {
                ending = is_stopped_ ? explained(Status::Stopped, j) : follow_plan(j);
            }
        }
        solution_.store(X_[j]);
        Report& report = call_.report;
        report.iterations = std::max(report.iterations, solution_.iterations);
        report.converged += ending.status == Status::Success ? 1 : 0;
        call_.note_residual(j, solution_.relative_residual());
        if (first_failure_.status == Status::Success) {
            first_failure_ = ending;
        }
    }

    /// Starts from the choice that last succeeded. A failure to converge says more than one to set up.
    Failure follow_plan(Index j)
    {
        Failure ending;
        bool has_iterated = false;
        bool may_probe = true;
        for (std::size_t next = proven_; next < choices_.size(); ++next) {
            const Choice& choice = choices_[next];
            Failure trouble;
            try {
                const Status status = attempt(choice, j);
                const bool is_inconsistent =
                    next + 1 < choices_.size() && hints_at_singularity(choice, status) &&
                    std::exchange(may_probe, false) && proves_inconsistent(choice, j);
                if (solution_.has_converged()) {
                    proven_ = next;
                    return {};
                }
                if (is_stopped_) {
                    return explained(Status::Stopped, j);
                }
                if (is_inconsistent) {
                    return explained(Status::Stagnation, j,
                                     "stagnated: the matrix is singular to working precision, and the system "
                                     "has no solution");
                }
                ending = explained(status, j);
                if (solution_.is_at_rounding) {
                    break;
                }
                has_iterated = true;
            } catch (const Failure& thrown) {
                trouble = thrown;
            } catch (const std::bad_alloc&) {
                trouble = failure(Status::NoMemory, "memory was refused");
            }
            if (trouble.status == Status::ZeroPivot || trouble.status == Status::NoMemory) {
                call_.recorder.restart();
                ending = has_iterated ? ending : trouble;
            } else if (trouble.status != Status::Success) {
                throw Failure(trouble);
            }
            if (is_spent()) {
                break;
            }
        }
        return ending;
    }

    bool is_spent() const
    {
        return is_stopped_ ||
               (options_.max_iterations > 0 && solution_.iterations >= options_.max_iterations);
    }

    /// Multigrid seldom fails on the matrices that get it, and CG breaks down on a semidefinite one.
    bool hints_at_singularity(const Choice& choice, Status status) const
    {
        const bool is_full_cycle = choice.setup.precond == Precond::Multigrid && !choice.setup.one_level;
        const bool has_lost_curvature = choice.setup.precond == Precond::Ic0 && status == Status::Breakdown;
        return status != Status::Success && !solution_.is_at_rounding && !is_spent() &&
               (is_full_cycle || has_lost_curvature);
    }

    /// If A is singular, x gets a least-squares fit. No other choice will help if b is outside A's range.
    bool proves_inconsistent(const Choice& choice, Index j)
    {
        Vec w(call_.recorder);
        solution_.write_unit_residual(w);
        if (!find_null_vector(call_, choice, w)) {
            return false;
        }
        const bool is_outside =
            solution_.fit_around(w, choice.method, call_.set_up(choice), limit_for(choice), reporter_for(j));
        is_stopped_ = solution_.was_stopped;
        return is_outside;
    }

    Status attempt(const Choice& choice, Index j)
    {
        const Search::Setting setting = call_.set_up(choice);
        call_.report.method = choice.method;
        call_.report.precond = choice.setup.precond;
        const Status status = solution_.improve(choice.method, setting, limit_for(choice), reporter_for(j));
        is_stopped_ = solution_.was_stopped;
        return status;
    }

    Index limit_for(const Choice& choice) const
    {
        Index limit =
            options_.max_iterations > 0 ? options_.max_iterations : solution_.iterations + default_iterations;
        if (choice.setup.one_level) {
            // Its iterations are cheap, but the caller's limit may be meant for the stronger choices.
            limit = solution_.iterations + ceil_div(limit - solution_.iterations, 3);
        }
        if (choice.budget > 0) {
            limit = std::min(limit, solution_.iterations + choice.budget);
        }
        return limit;
    }

    Failure explained(Status status, Index j)
    {
        const bool is_rounding = status == Status::Stagnation && solution_.is_all_rounding();
        return explained(status, j,
                         is_rounding ? "stagnated at the rounding errors in A x"
                                     : meaning_of(status, call_.report.method));
    }

    Failure explained(Status status, Index j, const char* meaning) const
    {
        const Report& report = call_.report;
        return failure(
            status,
            "%s with preconditioner %s %s; after %td iterations, right-hand side %td has a relative "
            "residual of %.2e",
            method_name(static_cast<int>(report.method)), precond_name(static_cast<int>(report.precond)),
            meaning, solution_.iterations, j, solution_.relative_residual());
    }

    Call& call_;
    const SolveOptions& options_;
    Index count_;
    const Vectors& B_;
    const Vectors& X_;
    std::vector<Choice> choices_;
    std::size_t proven_ = 0;
    Solution solution_;
    Failure first_failure_;
    bool is_stopped_ = false;
};

/// Takes LOBPCG through the plan. Each choice starts from the vectors that the last has left.
class EigenSolve {
public:
    EigenSolve(Call& call, const EigenProblem& problem, void* w)
        : call_(call), problem_(problem), w_(w), reporter_(call.options.reporter)
    {
    }

    void run(std::span<const Choice> choices)
    {
        attempt(call_.set_up_first(choices).M);
        for (const Choice& choice : choices.subspan(1)) {
            if (!wants_another()) {
                break;
            }
            try {
                resume(choice);
            } catch (const Failure& trouble) {
                if (trouble.status != Status::ZeroPivot) {
                    throw;
                }
            } catch (const std::bad_alloc&) {
                call_.recorder.restart();
            }
        }
        const Report& report = call_.report;
        if (found_.status != Status::Success) {
            throw failure(found_.status,
                          "lobpcg %s; after %td iterations, %td of %td pairs have converged, and the largest "
                          "residual is %.2e",
                          meaning_of(found_.status, Method::Lobpcg), report.iterations, report.converged,
                          problem_.count, report.residual);
        }
    }

private:
    bool wants_another() const
    {
        const Index limit = call_.options.max_iterations;
        return (found_.status == Status::Stagnation || found_.status == Status::IterationLimit) &&
               !found_.is_at_rounding && (limit == 0 || call_.report.iterations < limit);
    }

    void resume(const Choice& choice)
    {
        constexpr Index budget = 1000;
        Map* const M = call_.set_up(choice).M;
        const Index done = reporter_.iterations_before = call_.report.iterations;
        const Index limit = call_.options.max_iterations;
        problem_.limit = limit > 0 ? limit - done : budget;
        problem_.uses_guess = true;
        attempt(M);
        call_.report.precond = choice.setup.precond;
    }

    void attempt(Map* M)
    {
        found_ = lobpcg(call_.recorder, problem_, Preconditioning(call_.recorder, M), reporter_);
        if (call_.A.precision.is_double) {
            std::ranges::copy(found_.values, static_cast<double*>(w_));
        } else {
            std::ranges::copy(found_.values, static_cast<float*>(w_));
        }
        for (Index j = 0; const double residual : found_.residuals) {
            call_.note_residual(j++, residual);
        }
        call_.report.iterations += found_.iterations;
        call_.report.converged = found_.converged;
    }

    Call& call_;
    EigenProblem problem_;
    void* w_;
    Reporter reporter_;
    Eigenpairs found_{};
};

} // namespace

void solve(SparseMatrix& A, const SolveOptions& options, Index count, const Vectors& B, const Vectors& X,
           Report& report)
{
    Call call(A, options, options.setup.reordering, X.data, report);
    LinearSolve(call, count, B, X).run();
}

void precondition(SparseMatrix& A, const SolveOptions& options, Index count, const Vectors& R,
                  const Vectors& Z)
{
    Report report;
    Call call(A, options, options.setup.reordering, Z.data, report);
    const std::vector<Choice> plan = call.plan(options.method, options.setup);
    std::span<const Choice> choices = plan;
    const Preconditioning M(call.recorder, call.set_up_first(choices).M);
    Vec r(call.recorder);
    Vec z(call.recorder);
    for (Index j = 0; j < count; ++j) {
        call.recorder.settled().load(R[j], r.data);
        z = M(r, z);
        call.recorder.settled().store(z.data, Z[j]);
    }
}

void find_eigenpairs(SparseMatrix& A, SparseMatrix* B, const SolveOptions& options, Index count, void* w,
                     const Vectors& X, Report& report)
{
    if (B != nullptr && B != &A) {
        B->prepare(Switch::Off, options.is_on_gpu);
    }
    Call call(A, options, B != nullptr && !B->is_stored() ? Switch::Off : options.setup.reordering, X.data,
              report);
    if (!A.may_be_hermitian() || (B != nullptr && !B->may_be_hermitian())) {
        throw failure(Status::BadArgument, "LOBPCG needs Hermitian matrices, and %s is not",
                      A.may_be_hermitian() ? "B" : "A");
    }
    SetupOptions setup = options.setup;
    // An approximate inverse favours the other end of the spectrum.
    if (options.wants_largest && setup.precond == Precond::Automatic) {
        setup.precond = Precond::None;
    }
    const std::unique_ptr<Map> mass = B != nullptr ? B->renumbered(A.numbering()) : nullptr;
    const EigenProblem problem{
        &call.matrix(false),    mass.get(), count,      options.wants_largest, call.rtol(), options.atol,
        call.most_iterations(), X.data,     X.distance, options.uses_guess};
    EigenSolve(call, problem, w).run(call.plan(Method::Lobpcg, setup));
}

} // namespace morse::sparse
