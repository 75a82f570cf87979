#include "sparse/precond/choose.hpp"

#include "sparse/multigrid/balance.hpp"
#include "sparse/multigrid/multigrid.hpp"
#include "sparse/pieces.hpp"
#include "sparse/precond/incomplete.hpp"
#include "sparse/precond/jacobi.hpp"
#include "sparse/precond/matching.hpp"
#include "sparse/precond/recipes.hpp"
#include "sparse/precond/threshold.hpp"

namespace morse::sparse {
namespace {

constexpr Index default_block_size = 8;

template <class T>
Built<T> build_plain(const Csr<T>& A, const Survey& survey, const Permutation& renumbering,
                     const SetupOptions& options)
{
    switch (options.precond) {
    case Precond::Jacobi:
        return jacobi(A, options.definite);
    case Precond::BlockJacobi:
        return block_jacobi(A, options.block_size > 0 ? options.block_size : default_block_size, renumbering);
    case Precond::Multigrid:
        return multigrid(A, survey, options.one_level);
    case Precond::Ilut:
        return threshold_factors(A, options.fill);
    default:
        return incomplete_factors(A, options);
    }
}

/// C M P R, where M is a preconditioner of P R A C. R and C scale, and P reorders the rows.
template <class T>
class Transformed final : public Refreshable<T> {
public:
    /// build(B, its survey) gives M. An empty part of the matching changes nothing.
    template <class Build>
    Transformed(const Csr<T>& A, Matching matching, const Build& build)
        : rows_(std::move(matching.row_of_column)), row_scales_(A.rows, 1), column_scales_(A.rows, 1),
          in_(A.rows), out_(A.rows)
    {
        for (Index i = 0; i < matching.scaling.rows.size(); ++i) {
            row_scales_[i] = in_range(matching.scaling.rows[rows_.old_index(i)]);
            column_scales_[i] = in_range(matching.scaling.columns[i]);
        }
        with_transformed(A, [&] { inner_ = build(B_, survey_of(B_)); });
    }

    void refresh(const Csr<T>& A) override
    {
        with_transformed(A, [&] { inner_->refresh(B_); });
    }

    void apply(const T* r, T* z) override
    {
        for_rows(B_.rows, B_.rows, [&](Index i) { in_[i] = row_scales_[i] * r[rows_.old_index(i)]; });
        inner_->apply(in_.data(), out_.data());
        for_rows(B_.rows, B_.rows, [&](Index i) { z[i] = column_scales_[i] * out_[i]; });
    }

    void apply_adjoint(const T* r, T* z) override
    {
        for_rows(B_.rows, B_.rows, [&](Index i) { in_[i] = column_scales_[i] * r[i]; });
        inner_->apply_adjoint(in_.data(), out_.data());
        for_rows(B_.rows, B_.rows, [&](Index i) { z[rows_.old_index(i)] = row_scales_[i] * out_[i]; });
    }

    Recipe<T> recipe() const override
    {
        const Index n = B_.rows;
        Recipe<T> result = inner_->recipe();
        if (!result.stages.empty()) {
            const Column* sources = rows_.is_identity() ? nullptr : rows_.old_of.data();
            surround(result, one_in_each_row(n, n, sources, row_scales_.data()),
                     one_in_each_row(n, n, nullptr, column_scales_.data()));
        }
        return result;
    }

private:
    static T in_range(double scale)
    {
        constexpr double limit = std::numeric_limits<Real<T>>::max() / 1e8;
        return static_cast<Real<T>>(std::copysign(std::clamp(std::abs(scale), 1 / limit, limit), scale));
    }

    template <class SetUp>
    void with_transformed(const Csr<T>& A, const SetUp& set_up)
    {
        B_ = permuted(A, rows_, {});
        for_rows(B_.rows, B_.nonzeros(), [&](Index i) {
            for (Index k = B_.starts[i]; k < B_.starts[i + 1]; ++k) {
                B_.values[k] = B_.values[k] * row_scales_[i] * column_scales_[B_.columns[k]];
            }
        });
        try {
            set_up();
        } catch (ZeroPivot& zero) {
            zero.row = rows_.old_index(zero.row);
            throw;
        }
    }

    Permutation rows_;
    Array<T> row_scales_; ///< In B's order.
    Array<T> column_scales_;
    Csr<T> B_;
    Built<T> inner_;
    Array<T> in_;
    Array<T> out_;
};

template <class T>
Built<T> build_balanced(const Csr<T>& A, const Survey& survey, const Permutation& renumbering,
                        const SetupOptions& options)
{
    const auto build = [&](const Csr<T>& B, const Survey& its_survey) {
        return build_plain(B, its_survey, renumbering, options);
    };
    const bool may_balance = options.precond == Precond::Multigrid && !options.one_level &&
                             options.scaling != Switch::Off && fits_multigrid(survey);
    if (std::optional<Scaling> scaling = may_balance ? balance(A, survey) : std::nullopt) {
        return std::make_unique<Transformed<T>>(A, Matching{{}, std::move(*scaling)}, build);
    }
    return build(A, survey);
}

bool is_on(Switch choice, bool automatic)
{
    return choice == Switch::Automatic ? automatic : choice == Switch::On;
}

} // namespace

template <class T>
Built<T> build_preconditioner(const Csr<T>& A, const Survey& survey, const Permutation& renumbering,
                              const SetupOptions& options)
{
    const bool is_cholesky = options.precond == Precond::Ic0 || options.precond == Precond::ParIc;
    const bool is_ilut = options.precond == Precond::Ilut;
    const bool matches = is_on(options.matching, !is_cholesky && (is_ilut || survey.zero_diagonals > 0));
    const bool scales = is_on(options.scaling, matches || is_ilut);
    const auto build = [&](const Csr<T>& B, const Survey& its_survey) {
        return build_balanced(B, its_survey, renumbering, options);
    };
    if (!matches && !scales) {
        return build(A, survey);
    }
    Array<double> magnitudes(A.nonzeros());
    std::transform(A.values.begin(), A.values.end(), magnitudes.begin(),
                   [](T a) { return abs1(Double<T>(a)); });
    Matching matching =
        matches ? match(pattern_of(A), magnitudes) : Matching{{}, equilibrate(pattern_of(A), magnitudes)};
    magnitudes = {};
    if (!scales) {
        matching.scaling = {};
    }
    return std::make_unique<Transformed<T>>(A, std::move(matching), build);
}

MORSE_FOR_ALL_SCALARS(build_preconditioner);

} // namespace morse::sparse
