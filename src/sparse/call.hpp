// The set-up of one call: its device, preconditioner, tolerances and times.
#pragma once

#include "runtime/thread_count.hpp"
#include "sparse/krylov/search.hpp"
#include "sparse/solve.hpp"

namespace morse::sparse {

inline constexpr Index default_iterations = 10000;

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

/// Whether it has no other use for M r than to multiply it by A, and to add it to x.
inline bool multiplies_by_both(Method method)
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

    Map& matrix(bool is_adjoint)
    {
        const Stopwatch timing = setting_up();
        return A.map(is_adjoint);
    }

    /// For A, or for its adjoint.
    Search::Setting set_up(const Choice& choice, bool is_adjoint = false)
    {
        const Stopwatch timing = setting_up();
        const Index n = A.rows;
        const auto chosen = [n](int given, int otherwise) {
            return static_cast<int>(std::min<Index>(n, given > 0 ? given : otherwise));
        };
        Search::Setting setting{&A.map(is_adjoint),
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
            setting.M = preconditioner(choice, is_adjoint);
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
            setting.A_adjoint = &A.map(!is_adjoint);
            setting.M_adjoint = is_own_adjoint ? setting.M : preconditioner(choice, !is_adjoint);
        }
        return setting;
    }

    /// Sets up the first choice whose preconditioner exists, and drops those before it.
    Search::Setting set_up_first(std::span<const Choice>& choices)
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

} // namespace morse::sparse
