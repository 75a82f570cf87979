#include "sparse/plan.hpp"

#include "sparse/multigrid/multigrid.hpp"

namespace morse::sparse {
namespace {

bool needs_definite(Method method)
{
    return method == Method::Cg || method == Method::BlockCg || method == Method::Minres ||
           method == Method::Lobpcg;
}

/// Like diffusion, with or without convection: constants are what the smoother leaves.
bool is_elliptic(const Survey& survey)
{
    constexpr Index least_rows = 500;
    return survey.rows >= least_rows && survey.couples_one_sign &&
           (survey.unopposed_share < 0.25 || (!survey.hermitian && survey.imbalance < 0.05)) &&
           fits_multigrid(survey);
}

/// Whether the finest level alone would finish before coarse ones had repaid their set-up. The sweeps carry
/// a flow across the grid at once, and diffusion only some steps at a time.
bool needs_few_sweeps(const Survey& survey)
{
    // A flow may also go round, which on a deep grid takes many sweeps.
    const bool is_shallow = survey.two_way * survey.depth < (survey.depth < 200 ? 24 : 5);
    return survey.worst_dominance < 0.95 || (!survey.hermitian && is_shallow);
}

class Planner {
public:
    Planner(const Survey& survey, Method method, const SetupOptions& setup)
        : survey_(survey), wanted_(method), setup_(setup),
          may_be_definite_(survey.hermitian && survey.has_one_sign && setup.matching != Switch::On),
          usual_budget_(300 + 5 * static_cast<Index>(std::sqrt(static_cast<double>(survey.rows))))
    {
    }

    std::vector<Choice> plan() &&
    {
        if (setup_.precond != Precond::Automatic) {
            choose_methods();
        } else if (wanted_ == Method::Jacobi || wanted_ == Method::AsyncJacobi) {
            add(wanted_, Precond::Jacobi, 0);
        } else {
            choose_preconditioners();
        }
        choices_.back().budget = 0;
        return std::move(choices_);
    }

private:
    /// `method` stands in for an automatic one.
    Choice& add(Method method, Precond precond, Index budget)
    {
        method = wanted_ == Method::Automatic ? method : wanted_;
        SetupOptions setup = setup_;
        setup.precond = precond;
        setup.definite = precond == Precond::Jacobi && (method == Method::Minres || method == Method::Lobpcg);
        if (needs_definite(method) && setup.matching == Switch::Automatic) {
            setup.matching = Switch::Off;
        }
        return choices_.emplace_back(Choice{method, setup, budget, 0});
    }

    void choose_methods()
    {
        const Precond precond = setup_.precond;
        if (wanted_ != Method::Automatic) {
            add(wanted_, precond, 0);
            return;
        }
        const bool keeps_symmetry =
            precond != Precond::ParIlu && precond != Precond::ParIlut && precond != Precond::Ilut;
        const bool is_simple = precond == Precond::None || precond == Precond::Jacobi;
        if (may_be_definite_ && keeps_symmetry) {
            add(Method::Cg, precond, 0);
        } else if (survey_.hermitian && is_simple && setup_.matching != Switch::On) {
            add(Method::Minres, precond, 0);
        } else {
            add(Method::Bicgstab, precond, 4 * usual_budget_);
        }
        add(Method::Gmres, precond, 0);
    }

    void choose_preconditioners()
    {
        const Method cheapest = may_be_definite_ ? Method::Cg : Method::Bicgstab;
        const bool is_definite = needs_definite(wanted_);
        const bool is_dominant = survey_.zero_diagonals == 0 && survey_.worst_dominance < 0.75;
        const bool needs_positive = wanted_ == Method::Minres || wanted_ == Method::Lobpcg;
        if (needs_positive && !survey_.is_positive) {
            add(wanted_, Precond::Jacobi, 0);
            // The lowest eigenvalues may be far below zero, where an approximate inverse only hinders.
            if (wanted_ == Method::Lobpcg) {
                add(wanted_, Precond::None, 0);
            }
            return;
        }
        if (is_dominant) {
            add(cheapest, Precond::Jacobi, 200);
        } else if (is_elliptic(survey_) && setup_.matching != Switch::On) {
            if (needs_few_sweeps(survey_)) {
                add(cheapest, Precond::Multigrid, 70).setup.one_level = true;
            }
            // Central differences of a very fast flow leave eigenvalues that are too complex for BiCGSTAB.
            const Method method = survey_.unopposed_share > 0.3 ? Method::Idr : cheapest;
            // On a singular system CG breaks down, but others would go on. A pause lets the solver check.
            const Index pause = may_be_definite_ ? 0 : 150;
            if (pause > 0) {
                add(method, Precond::Multigrid, pause);
            }
            add(method, Precond::Multigrid, usual_budget_ / 2 - pause);
        }
        if (may_be_definite_) {
            add(Method::Cg, Precond::Ic0, 4 * usual_budget_);
        } else if (!is_definite) {
            add(Method::Bicgstab, Precond::Ilu0, usual_budget_);
        }
        if (wanted_ == Method::Lobpcg) {
            add_nearly_exact_factors();
        }
        if (is_definite) {
            add(wanted_, Precond::Jacobi, 0);
        } else {
            add_threshold_factors();
        }
        // This needs no pivots, so it also serves a singular matrix with empty rows.
        if (wanted_ == Method::Automatic && survey_.hermitian && !survey_.has_one_sign &&
            setup_.matching != Switch::On) {
            add(Method::Minres, Precond::Jacobi, 0);
        }
    }

    double affordable_fill() const
    {
        constexpr double most_entries = 2e8;
        return most_entries / static_cast<double>(survey_.nonzeros + 1);
    }

    void add_threshold_factors()
    {
        if (setup_.fill > 0) {
            add(Method::Gmres, Precond::Ilut, 4 * usual_budget_);
            return;
        }
        add(Method::Gmres, Precond::Ilut, usual_budget_).setup.fill =
            std::clamp(affordable_fill(), 3.0, 10.0);
        add_nearly_exact_factors();
    }

    void add_nearly_exact_factors()
    {
        if (affordable_fill() >= 30) {
            Choice& last = add(Method::Gmres, Precond::Ilut, 4 * usual_budget_);
            last.setup.fill = setup_.fill > 0 ? setup_.fill : std::min(affordable_fill(), 100.0);
            last.restart = 100;
        }
    }

    const Survey& survey_;
    Method wanted_;
    SetupOptions setup_;
    bool may_be_definite_;
    Index usual_budget_;
    std::vector<Choice> choices_;
};

} // namespace

std::vector<Choice> plan_for(const Survey& survey, Method method, const SetupOptions& setup)
{
    return Planner(survey, method, setup).plan();
}

} // namespace morse::sparse
