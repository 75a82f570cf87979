#include "sparse/krylov/block_steps.hpp"

namespace morse::sparse {
namespace {

/// Ji and Li's block CG, which cannot break down: it drops directions that depend on the others.
class BlockCg {
public:
    BlockCg(Recorder& recorder, const VecBlock& R, const VecBlock& X, std::span<const BlockColumn> columns)
        : recorder_(recorder), columns_(columns), k_(std::ssize(columns)), R_(R), X_(X), saved_(recorder, k_),
          P_(recorder, k_), Q_(recorder, k_), Z_(recorder, k_), watches_(columns.size())
    {
        for (Index j = 0; j < k_; ++j) {
            X_[j].clear();
            watch(j).best = 1;
        }
    }

    /// Returns false if it cannot go on.
    bool step(Map& A, const Preconditioning& M)
    {
        for (Index j = 0; j < k_; ++j) {
            precondition(M, R_[j], Z_[j]);
        }
        const Small beta = product(inverse_.view(), gram(recorder_, Q_.first(p_), Z_.first(k_)).view(), -1);
        mix(recorder_, P_.first(p_), beta, Z_.first(k_), true);
        const Small lengths = gram(recorder_, Z_.first(k_), Z_.first(k_));
        const Small basis =
            orthonormal_basis(lengths.view(), lengths.view(), negligible_pivot(recorder_)).coefficients;
        mix(recorder_, Z_.first(k_), basis, P_.first(k_));
        p_ = basis.cols;
        if (p_ == 0) {
            return false;
        }

        recorder_.settled().apply(A, P_.first(p_), Q_[0].data);
        const Small G = gram(recorder_, P_.first(p_), Q_.first(p_), R_.first(k_));
        if (!invert(G.view().col_range(0, p_))) {
            return false;
        }
        const SmallView PR = G.view().col_range(p_, k_);
        mix(recorder_, Q_.first(p_), product(inverse_.view(), PR, -1), R_.first(k_), true);
        observe_residuals();
        mix(recorder_, P_.first(p_), product(inverse_.view(), PR), X_.first(k_), true);
        return true;
    }

    void restore_best()
    {
        for (Index j = 0; j < k_; ++j) {
            if (watch(j).best_iteration != watch(j).iterations) {
                X_[j] = saved_[j];
            }
        }
        recorder_.settled();
    }

    double largest_residual = 0;
    bool has_converged = false;

private:
    Watch& watch(Index j) { return watches_[static_cast<std::size_t>(j)]; }

    /// Fails unless P^H A P is definite, of either sign.
    bool invert(const SmallView& G)
    {
        const double sign = G(0, 0).real() < 0 ? -1 : 1;
        Small positive(p_, p_);
        for (Index j = 0; j < p_; ++j) {
            for (Index i = 0; i < p_; ++i) {
                positive(i, j) = sign * G(i, j);
            }
        }
        const Small T = orthonormal_basis(positive.view(), positive.view(), 0).coefficients;
        inverse_ = product(T.view(), T.view().adjoint(), sign);
        return T.cols == p_;
    }

    void observe_residuals()
    {
        std::vector<Scalar> lengths;
        lengths.reserve(columns_.size());
        for (Index j = 0; j < k_; ++j) {
            lengths.push_back(norm(R_[j]));
        }
        largest_residual = 0;
        has_converged = true;
        for (Index j = 0; const ComplexDouble length : recorder_.values(lengths)) {
            const BlockColumn& column = columns_[static_cast<std::size_t>(j)];
            if (observe(watch(j), length.real(), 0)) {
                saved_[j] = X_[j];
            }
            largest_residual = std::max(largest_residual, length.real() * column.scale);
            has_converged = has_converged && watch(j).best <= column.target;
            ++j;
        }
    }

    Recorder& recorder_;
    std::span<const BlockColumn> columns_;
    const Index k_;
    Index p_ = 0; ///< The columns of P.
    const VecBlock& R_;
    const VecBlock& X_;
    VecBlock saved_;
    VecBlock P_;
    VecBlock Q_; ///< A P.
    VecBlock Z_;
    Small inverse_{0, 0}; ///< Of P^H A P.
    std::vector<Watch> watches_;
};

} // namespace

BlockOutcome block_cg(Recorder& recorder, Map& A, const Preconditioning& M, const VecBlock& R,
                      const VecBlock& X, std::span<const BlockColumn> columns, Index limit,
                      const Reporter& reporter)
{
    BlockCg method(recorder, R, X, columns);
    BlockOutcome outcome;
    outcome.was_stopped = reporter.asks_to_stop(0, std::ranges::max(columns, {}, &BlockColumn::scale).scale);
    try {
        while (!method.has_converged && !outcome.was_stopped && outcome.iterations < limit &&
               method.step(A, M)) {
            outcome.was_stopped = reporter.asks_to_stop(++outcome.iterations, method.largest_residual);
        }
    } catch (const Failure& trouble) {
        // Plain CG takes over each column, and finds what is wrong with it.
        if (trouble.status != Status::NotFinite) {
            throw;
        }
    }
    method.restore_best();
    return outcome;
}

} // namespace morse::sparse
