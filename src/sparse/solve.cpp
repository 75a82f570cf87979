#include "sparse/solve.hpp"

#include "runtime/thread_count.hpp"
#include "sparse/krylov/blocks.hpp"

namespace morse::sparse {
namespace {

constexpr Index default_iterations = 10000;
/// Block CG's work grows as the square of its block.
constexpr Index most_block_columns = 32;

/// Adds its lifetime to one total, and takes it from another.
class Stopwatch {
public:
    explicit Stopwatch(double& total, double* instead_of = nullptr) : total_(total), instead_of_(instead_of)
    {
    }
    ~Stopwatch()
    {
        const double seconds = 1e-9 * (runtime::now() - start_);
        total_ += seconds;
        if (instead_of_ != nullptr) {
            *instead_of_ -= seconds;
        }
    }
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;

private:
    double& total_;
    double* instead_of_;
    double start_ = runtime::now();
};

template <std::size_t Count>
const char* name_among(const char* const (&names)[Count], int number)
{
    return static_cast<std::size_t>(number) < Count ? names[number] : nullptr;
}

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

/// Whether it has no other use for M r than to multiply it by A, and to add it to x.
bool multiplies_by_both(Method method)
{
    return method == Method::Bicgstab || method == Method::Cgs || method == Method::Qmr ||
           method == Method::Tfqmr || method == Method::Gmres;
}

/// What the three kinds of call share.
class Call {
public:
    /// `address` is that of a vector of the caller's.
    Call(SparseMatrix& matrix, const SolveOptions& chosen, Switch reordering, const void* address,
         Report& filled)
        : A(matrix), options(chosen), report(filled), running_(report.solve_seconds),
          gpu_(options.is_on_gpu ? make_gpu_machine(A.precision, A.rows, address) : nullptr),
          recorder(gpu_ ? *gpu_ : A.cpu_machine()),
          callback_("preconditioner", options.preconditioner, options.preconditioner_context, 'N'),
          adjoint_callback_("preconditioner", options.preconditioner, options.preconditioner_context, 'C')
    {
        const Stopwatch timing = setting_up();
        // The caller's function and the caller's device arrays have the caller's numbering.
        A.prepare(options.is_on_gpu || options.setup.precond == Precond::Callback ? Switch::Off : reordering,
                  options.is_on_gpu);
    }

    Stopwatch setting_up() { return Stopwatch(report.setup_seconds, &report.solve_seconds); }

    std::vector<Choice> plan(Method method, const SetupOptions& setup)
    {
        const Stopwatch timing = setting_up();
        return A.plan(method, setup);
    }

    Search::Setting set_up(const Choice& choice)
    {
        const Stopwatch timing = setting_up();
        const Index n = A.rows;
        const auto chosen = [n](int given, int otherwise) {
            return static_cast<int>(std::min<Index>(n, given > 0 ? given : otherwise));
        };
        Search::Setting setting{&A.map(false),
                                nullptr,
                                nullptr,
                                nullptr,
                                chosen(options.restart, choice.restart > 0 ? choice.restart : 30),
                                chosen(options.shadow, 4),
                                false};
        if (choice.method == Method::AsyncJacobi) {
            const int sweeps = choice.setup.sweeps > 0 ? choice.setup.sweeps : 4;
            setting.M =
                &A.relaxation({chosen(choice.setup.block_size, 256), chosen(options.overlap, 0), sweeps});
        } else {
            setting.M = preconditioner(choice, false);
        }
        // Forming A M costs a few iterations, and spares each product three vectors' traffic.
        const bool repays_product =
            choice.budget == 0 && !options.is_on_gpu && multiplies_by_both(choice.method);
        setting.A->weighted = nullptr;
        if (repays_product && setting.M != nullptr && setting.M->diagonal() != nullptr) {
            setting.A->weighted = A.weighted();
        }
        if (choice.method == Method::Qmr) {
            const bool is_own_adjoint =
                setting.M == nullptr || (setting.M->diagonal() != nullptr && !A.precision.is_complex);
            setting.A_adjoint = &A.map(true);
            setting.M_adjoint = is_own_adjoint ? setting.M : preconditioner(choice, true);
        }
        return setting;
    }

    /// Sets up the first choice whose preconditioner exists.
    Search::Setting set_up_first(std::span<const Choice> choices)
    {
        for (;; choices = choices.subspan(1)) {
            report.method = choices[0].method;
            report.precond = choices[0].setup.precond;
            try {
                return set_up(choices[0]);
            } catch (const Failure& trouble) {
                if (trouble.status != Status::ZeroPivot || choices.size() == 1) {
                    throw;
                }
            }
        }
    }

    double rtol() const
    {
        const double usual = A.precision.is_double ? 1e-8 : 1e-4;
        return options.rtol == 0 && options.atol == 0 ? usual : options.rtol;
    }
    Index most_iterations() const
    {
        return options.max_iterations > 0 ? options.max_iterations : default_iterations;
    }

    void note_residual(Index column, double residual)
    {
        if (column == 0 || std::isnan(residual) || std::isgreater(residual, report.residual)) {
            report.residual = residual;
        }
        if (options.residuals != nullptr) {
            options.residuals[column] = residual;
        }
    }

    SparseMatrix& A;
    const SolveOptions& options;
    Report& report;

private:
    Map* preconditioner(const Choice& choice, bool is_adjoint)
    {
        if (choice.setup.precond == Precond::Callback) {
            return is_adjoint ? &adjoint_callback_ : &callback_;
        }
        return choice.setup.precond == Precond::None ? nullptr : &A.preconditioner(choice.setup, is_adjoint);
    }

    Stopwatch running_;
    std::unique_ptr<Machine> gpu_;

public:
    Recorder recorder;

private:
    CallbackMap callback_;
    CallbackMap adjoint_callback_;
};

/// One right-hand side, and the best solution whose true residual is known. Methods only propose corrections.
class Solution {
public:
    explicit Solution(Call& call) : call_(call), recorder_(call.recorder) {}

    double residual = 0;
    Index iterations = 0;
    /// The last method worked well until rounding stopped it, so a stronger one would do no better.
    bool is_at_rounding = false;

    void start(const void* b, const void* guess)
    {
        recorder_.restart();
        recorder_.machine().load(b, b_.data);
        residual = size_ = length(b_);
        tolerance_ = std::max(call_.rtol() * size_, call_.options.atol);
        iterations = 0;
        is_zero_ = true;
        if (guess != nullptr && size_ != 0) {
            recorder_.settled().load(guess, x_.data);
            is_zero_ = false;
            residual = residual_of(x_);
        }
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
        is_at_rounding = false;
        double margin = 1;
        for (int fruitless = 0; iterations < limit;) {
            const double before = residual;
            const Watch watch = run(method, setting, margin * target(), limit, reporter);
            const Status verdict = has_met_nan_ ? Status::NotFinite : watch.verdict;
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

    void store(void* x)
    {
        recorder_.restart();
        if (is_zero_) {
            x_.clear();
        }
        recorder_.settled().store(x_.data, x);
    }

private:
    /// Without overflow or underflow.
    double length(const Vec& v)
    {
        const bool is_double = call_.A.precision.is_double;
        const double plain = recorder_.value(norm(v));
        if (std::isfinite(plain) && plain > (is_double ? 1e-140 : 1e-15)) {
            return plain;
        }
        const int exponent = (is_double ? 600 : 76) * (std::isfinite(plain) ? 1 : -1);
        saved_ = Scalar(recorder_, std::ldexp(1.0, exponent)) * v;
        return std::ldexp(recorder_.value(norm(saved_)), -exponent);
    }

    double residual_of(const Vec& x)
    {
        r_ = matrix() * x;
        r_ = b_ - r_;
        has_residual_ = true;
        return length(r_);
    }

    Map& matrix()
    {
        const Stopwatch timing = call_.setting_up();
        return call_.A.map(false);
    }

    Watch run(Method method, const Search::Setting& setting, double goal, Index limit, Reporter reporter)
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

const char* status_name(int status)
{
    static constexpr const char* names[] = {"success",    "iteration limit", "breakdown",  "stagnation",
                                            "divergence", "zero pivot",      "not finite", "stopped",
                                            "bad index",  "bad argument",    "no memory",  "callback failed",
                                            "GPU failed"};
    return name_among(names, status);
}

const char* method_name(int method)
{
    static constexpr const char* names[] = {"auto",         "cg",       "bicgstab", "cgs",    "qmr",
                                            "tfqmr",        "idr",      "gmres",    "minres", "jacobi",
                                            "async-jacobi", "block-cg", "lobpcg"};
    return name_among(names, method);
}

const char* precond_name(int precond)
{
    static constexpr const char* names[] = {"auto",   "none",  "jacobi",  "block-jacobi", "ilu0",     "ic0",
                                            "parilu", "paric", "parilut", "multigrid",    "callback", "ilut"};
    return name_among(names, precond);
}

} // namespace morse::sparse
