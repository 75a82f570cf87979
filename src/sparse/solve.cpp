#include "sparse/solve.hpp"

#include "sparse/krylov/blocks.hpp"
#include "sparse/solution.hpp"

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
            const Search::Setting setting = call_.set_up_first(choices_);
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
        for (std::size_t next = proven_; next < choices_.size(); ++next) {
            const Choice& choice = choices_[next];
            Failure trouble;
            try {
                const Status status = attempt(choice, j);
                if (status == Status::Success) {
                    proven_ = next;
                    return {};
                }
                ending = explained(status, j);
                if (solution_.is_at_rounding) {
                    break;
                }
                has_iterated = true;
                is_stopped_ = status == Status::Stopped;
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
            if (is_stopped_ ||
                (options_.max_iterations > 0 && solution_.iterations >= options_.max_iterations)) {
                break;
            }
        }
        return ending;
    }

    Status attempt(const Choice& choice, Index j)
    {
        const Search::Setting setting = call_.set_up(choice);
        call_.report.method = choice.method;
        call_.report.precond = choice.setup.precond;
        Index limit =
            options_.max_iterations > 0 ? options_.max_iterations : solution_.iterations + default_iterations;
        if (choice.setup.one_level) {
            // Its iterations are cheap, but the caller's limit may be meant for the stronger choices.
            limit = solution_.iterations + ceil_div(limit - solution_.iterations, 3);
        }
        if (choice.budget > 0) {
            limit = std::min(limit, solution_.iterations + choice.budget);
        }
        return solution_.improve(choice.method, setting, limit, reporter_for(j));
    }

    Failure explained(Status status, Index j) const
    {
        const Report& report = call_.report;
        return failure(
            status,
            "%s with preconditioner %s %s; after %td iterations, right-hand side %td has a relative "
            "residual of %.2e",
            method_name(static_cast<int>(report.method)), precond_name(static_cast<int>(report.precond)),
            meaning_of(status, report.method), solution_.iterations, j, solution_.relative_residual());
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
    const Preconditioning M(call.recorder, call.set_up_first(call.plan(options.method, options.setup)).M);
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
    const Search::Setting setting = call.set_up_first(call.plan(Method::Lobpcg, setup));
    const std::unique_ptr<Map> mass = B != nullptr ? B->renumbered(A.numbering()) : nullptr;
    const EigenProblem problem{setting.A,
                               mass.get(),
                               count,
                               options.wants_largest,
                               call.rtol(),
                               options.atol,
                               call.most_iterations(),
                               X.data,
                               X.distance,
                               options.uses_guess};
    const Eigenpairs found =
        lobpcg(call.recorder, problem, Preconditioning(call.recorder, setting.M), options.reporter);

    if (A.precision.is_double) {
        std::ranges::copy(found.values, static_cast<double*>(w));
    } else {
        std::ranges::copy(found.values, static_cast<float*>(w));
    }
    for (Index j = 0; const double residual : found.residuals) {
        call.note_residual(j++, residual);
    }
    report.iterations = found.iterations;
    report.converged = found.converged;
    if (found.status != Status::Success) {
        throw failure(found.status,
                      "lobpcg %s; after %td iterations, %td of %td pairs have converged, and the largest "
                      "residual is %.2e",
                      meaning_of(found.status, Method::Lobpcg), found.iterations, found.converged, count,
                      report.residual);
    }
}

} // namespace morse::sparse
