#include "sparse/krylov/block_steps.hpp"
#include "sparse/krylov/measures.hpp"

namespace morse::sparse {
namespace {

/// Knyazev's LOBPCG, on a basis [X P W] that is kept B-orthonormal as by Hetmaniuk and Lehoucq.
/// A converged vector is locked softly: it stays in X, but adds nothing to P and W.
class Lobpcg {
public:
    Lobpcg(Recorder& recorder, const EigenProblem& problem, const Preconditioning& M)
        : recorder_(recorder), problem_(problem), M_(M),
          // A few more vectors than are wanted keep the last of those clear of a cluster.
          m_(std::min(recorder.machine().n, problem.count + std::min<Index>(8, (problem.count + 2) / 4))),
          S_(recorder, 3 * m_), AS_(recorder, 3 * m_),
          BS_(problem.B != nullptr ? VecBlock(recorder, 3 * m_) : S_), pairs_(static_cast<std::size_t>(m_))
    {
    }

    Eigenpairs solve(const Reporter& reporter)
    {
        start();
        Status status = Status::Success;
        try {
            status = iterate(reporter);
            if (!is_fresh_) {
                refresh();
            }
        } catch (const Failure& trouble) {
            if (trouble.status != Status::NotFinite && trouble.status != Status::Breakdown) {
                throw;
            }
            status = trouble.status;
        }
        Eigenpairs found{is_fresh_ && has_converged() ? Status::Success : status, iterations_, 0, {}, {}};
        for (Index j = 0; j < problem_.count; ++j) {
            recorder_.settled().store(S_[j].data,
                                      static_cast<std::byte*>(problem_.X) + j * problem_.distance);
            found.values.push_back(pair(j).value);
            found.residuals.push_back(pair(j).relative);
            found.converged += is_fresh_ && pair(j).has_converged ? 1 : 0;
        }
        found.is_at_rounding = found.status != Status::Success && is_at_rounding();
        return found;
    }

private:
    struct Pair {
        double value = 0;
        double residual = 0;
        double relative = 0;
        double mass = 1;        ///< |B x|.
        double least = DBL_MAX; ///< Of its residuals, as last noted.
        bool has_converged = false;
    };

    /// The iterations without progress that are stagnation.
    static constexpr Index patience = 100;

    Pair& pair(Index j) { return pairs_[static_cast<std::size_t>(j)]; }
    std::span<Pair> wanted() { return std::span(pairs_).first(static_cast<std::size_t>(problem_.count)); }
    bool has_converged() { return std::ranges::all_of(wanted(), &Pair::has_converged); }
    double epsilon() const { return recorder_.machine().precision.epsilon(); }
    /// With pivots above this, coefficients do not spoil orthogonality.
    double safe_pivot() const { return recorder_.machine().precision.is_double ? 1e-4 : 1e-2; }

    bool is_at_rounding()
    {
        constexpr double slack = 25;
        for (Index j = 0; j < problem_.count; ++j) {
            if (!pair(j).has_converged &&
                std::isgreater(pair(j).residual, slack * rounding_in_product(*problem_.A, S_[j]))) {
                return false;
            }
        }
        return true;
    }

    void start()
    {
        Vec x(recorder_);
        x.randomize();
        const double size = length(x, r_);
        r_ = *problem_.A * x;
        norm_of_A_ = length(r_, r_) / size;
        r_ = M_(x, r_);
        if (const double gain = length(r_, r_) / size; std::isnormal(gain)) {
            unit_ = std::ldexp(1.0, -std::ilogb(gain));
        }
        for (Index j = 0; j < m_; ++j) {
            if (problem_.uses_guess && j < problem_.count) {
                recorder_.settled().load(static_cast<std::byte*>(problem_.X) + j * problem_.distance,
                                         S_[j].data);
            } else {
                // Without M, a few huge entries of A would swamp the first steps in rounding errors.
                r_.randomize();
                r_ = Scalar(recorder_, unit_) * r_;
                precondition(M_, r_, S_[j]);
            }
        }
        refresh();
    }

    Status iterate(const Reporter& reporter)
    {
        for (Index idle = 0;; ++iterations_) {
            idle = has_progressed() ? 0 : idle + 1;
            // The recurrences drift, so they are trusted with neither success nor stagnation.
            if (!is_fresh_ && (has_converged() || idle == patience / 2)) {
                refresh();
            }
            if (reporter.asks_to_stop(iterations_,
                                      std::ranges::max(wanted(), {}, &Pair::relative).relative)) {
                return Status::Stopped;
            }
            if (has_converged()) {
                return Status::Success;
            }
            if (iterations_ >= problem_.limit) {
                return Status::IterationLimit;
            }
            if (idle >= patience || !step()) {
                return Status::Stagnation;
            }
        }
    }

    bool has_progressed()
    {
        double trace = 0;
        double size = 0;
        bool has_fallen = false;
        for (Pair& each : wanted()) {
            trace += problem_.wants_largest ? -each.value : each.value;
            size += std::abs(each.value);
            if (!each.has_converged && each.residual < 0.9 * each.least) {
                each.least = each.residual;
                has_fallen = true;
            }
        }
        if (trace < least_trace_ - 1000 * epsilon() * size) {
            least_trace_ = trace;
            has_fallen = true;
        }
        return has_fallen;
    }

    void multiply(Index first, Index count)
    {
        recorder_.settled().apply(*problem_.A, S_.range(first, count), AS_[first].data);
        if (problem_.B != nullptr) {
            recorder_.settled().apply(*problem_.B, S_.range(first, count), BS_[first].data);
        }
    }

    /// Multiplies X anew, makes it orthonormal, and forgets P.
    void refresh()
    {
        for (int round = 0; round < 10; ++round) {
            multiply(0, m_);
            const Small G = gram(recorder_, S_.first(m_), BS_.first(m_), AS_.first(m_));
            const SmallView GB = G.view().col_range(0, m_);
            const Basis basis = orthonormal_basis(GB, GB, negligible_pivot(recorder_));
            if (basis.coefficients.cols == m_ && basis.least_pivot >= safe_pivot()) {
                take_ritz_vectors(G.view().col_range(m_, m_), basis.coefficients, {});
                is_fresh_ = true;
                return;
            }
            mix(recorder_, S_.first(m_), basis.coefficients, S_.first(m_));
            for (Index j = basis.coefficients.cols; j < m_; ++j) {
                S_[j].randomize();
            }
        }
        throw failure(Status::Breakdown, "the mass matrix is not positive definite");
    }

    /// Returns false if there is no new direction.
    bool step()
    {
        const Index known = m_ + p_;
        std::vector<Index> active;
        for (Index j = 0; j < m_; ++j) {
            if (!pair(j).has_converged) {
                const double factor = unit_ / pair(j).residual;
                const Sum residual =
                    Scalar(recorder_, factor) * AS_[j] - Scalar(recorder_, factor * pair(j).value) * BS_[j];
                Vec w = S_[known + std::ssize(active)];
                Vec& r = M_.is_pointwise() ? w : r_;
                r = residual;
                precondition(M_, r, std::move(w));
                active.push_back(j);
            }
        }
        Index w = std::ssize(active);
        const Small along = gram(recorder_, BS_.first(known), S_.range(known, w));
        mix(recorder_, S_.first(known), negated(along), S_.range(known, w), true);

        for (int round = 0; w > 0; ++round) {
            multiply(known, w);
            const Small G = gram(recorder_, S_.first(known + w), BS_.range(known, w), AS_.range(known, w));
            const bool is_last = round == 2;
            const Basis basis =
                extension(G.view().col_range(0, w), is_last ? safe_pivot() : negligible_pivot(recorder_));
            const Small& T = basis.coefficients;
            if (T.cols > 0 && (is_last || basis.least_pivot >= safe_pivot())) {
                Small whole(known + w, known + T.cols);
                Small GA(known + w, known + w);
                for (Index i = 0; i < known; ++i) {
                    whole(i, i) = 1;
                }
                copy(T.view(), whole.view().col_range(known, T.cols));
                copy(H_.view(), GA.view());
                copy(G.view().col_range(w, w).adjoint(), GA.view().row_range(known, w));
                copy(G.view().col_range(w, w), GA.view().col_range(known, w));
                take_ritz_vectors(GA.view(), whole, active);
                return true;
            }
            mix(recorder_, S_.first(known + w), T, S_.range(known, w));
            w = T.cols;
        }
        return false;
    }

    static Small negated(Small C)
    {
        const SmallView all = C.view();
        std::transform(all.data, all.data + C.rows * C.cols, all.data, std::negate());
        return C;
    }

    /// From G = [X P W]^H B W, the coefficients of orthonormal vectors that are orthogonal to X and P.
    static Basis extension(const SmallView& G, double negligible)
    {
        const Index w = G.cols;
        const SmallView across = G.row_range(0, G.rows - w);
        const SmallView own = G.row_range(across.rows, w);
        Small rest = product(across.adjoint(), across, -1);
        for (Index j = 0; j < w; ++j) {
            if (own(j, j).real() < 0) {
                throw failure(Status::Breakdown, "the mass matrix is not positive definite");
            }
            for (Index i = 0; i < w; ++i) {
                rest(i, j) += own(i, j);
            }
        }
        const Basis inner = orthonormal_basis(rest.view(), own, negligible);
        Basis basis{Small(G.rows, inner.coefficients.cols), inner.least_pivot};
        copy(product(across, inner.coefficients.view(), -1).view(), basis.coefficients.view());
        copy(inner.coefficients.view(), basis.coefficients.view().row_range(across.rows, w));
        return basis;
    }

    /// Rayleigh and Ritz's step, where GA = S^H A S, and S T is orthonormal. P gets the ways that the active
    /// vectors have come, in terms of the Ritz vectors that X does not take.
    void take_ritz_vectors(const SmallView& GA, const Small& T, const std::vector<Index>& active)
    {
        const double sign = problem_.wants_largest ? -1 : 1;
        Small Z = product(T.view().adjoint(), product(GA, T.view()).view(), sign);
        const std::vector<double> values = diagonalize(Z, recorder_.machine().precision.is_complex);
        const Index others = Z.rows - m_;

        Small moves(others, std::ssize(active));
        for (Index k = 0; const Index j : active) {
            copy(Z.view().block(m_, j, others, 1), moves.view().col_range(k++, 1));
        }
        Small Y = product(Z.view().block(m_, m_, others, others).adjoint(), moves.view());
        for (int round = 0; round < 2; ++round) {
            const Small G = product(Y.view().adjoint(), Y.view());
            Y = product(Y.view(), orthonormal_basis(G.view(), G.view(), 1e-12).coefficients.view());
        }
        p_ = Y.cols;

        Small kept(Z.rows, m_ + p_);
        for (Index j = 0; j < m_; ++j) {
            kept(j, j) = 1;
            pair(j).value = sign * values[static_cast<std::size_t>(j)];
        }
        copy(Y.view(), kept.view().block(m_, m_, others, p_));
        Small scaled = kept;
        for (Index j = 0; j < kept.cols; ++j) {
            for (Index i = 0; i < kept.rows; ++i) {
                scaled(i, j) *= values[static_cast<std::size_t>(i)];
            }
        }
        H_ = product(kept.view().adjoint(), scaled.view(), sign);
        const Small C = product(T.view(), product(Z.view(), kept.view()).view());
        for (const VecBlock* block : {&S_, &AS_, problem_.B != nullptr ? &BS_ : nullptr}) {
            if (block != nullptr) {
                mix(recorder_, block->first(C.rows), C, block->first(C.cols));
            }
        }
        is_fresh_ = false;
        // The machine has only so many registers.
        for (Index j = 0; j < m_; j += 64) {
            measure(j, std::min<Index>(m_, j + 64));
        }
        judge_exact_zeros();
    }

    void measure(Index first, Index end)
    {
        std::vector<Scalar> values;
        std::vector<Scalar> lengths;
        for (Index j = first; j < end; ++j) {
            values.emplace_back(recorder_, pair(j).value);
        }
        for (Index j = first; const Scalar& value : values) {
            r_ = AS_[j] - value * BS_[j];
            const bool has_mass = problem_.B != nullptr;
            lengths.insert(lengths.end(),
                           {norm(r_), norm(AS_[j]), has_mass ? norm(BS_[j]) : Scalar(recorder_),
                            has_mass ? norm(S_[j]) : Scalar(recorder_)});
            ++j;
        }
        const std::vector<ComplexDouble> found = recorder_.values(lengths);
        const auto is_sound = [&](ComplexDouble x) {
            return is_trusted(x.real(), recorder_.machine().precision);
        };
        const ComplexDouble* plain = found.data();
        for (Index j = first; j < end; ++j, plain += 4) {
            if (std::all_of(plain, plain + 4, is_sound)) {
                judge(j, plain[0].real(), plain[1].real(), plain[2].real(), plain[3].real());
                continue;
            }
            r_ = AS_[j] - Scalar(recorder_, pair(j).value) * BS_[j];
            const double r = length(r_, r_);
            judge(j, r, length(AS_[j], r_), length(BS_[j], r_), length(S_[j], r_));
        }
    }

    void judge(Index j, double r, double Ax, double Bx, double x)
    {
        Pair& each = pair(j);
        if (!std::isfinite(r + Ax + Bx + x)) {
            throw failure(Status::NotFinite, "NaN or Inf arose in the iteration");
        }
        double size = Ax + std::abs(each.value) * Bx;
        // An eigenvalue of zero has no size of its own.
        if (size <= 256 * epsilon() * norm_of_A_ * x) {
            const double terms = size_of_terms(*problem_.A, S_[j]);
            size = size <= 64 * epsilon() * terms ? terms : size;
        }
        each.residual = r;
        each.mass = Bx;
        compare(each, size);
    }

    void compare(Pair& each, double size) const
    {
        each.relative = size > 0 ? each.residual / size : each.residual;
        each.has_converged = each.residual <= std::max(problem_.rtol * size, problem_.atol * each.mass);
    }

    /// A zero that is no cancellation, as from an empty row, is measured by the eigenvalues that have been
    /// found.
    void judge_exact_zeros()
    {
        double largest = 0;
        for (const Pair& each : wanted()) {
            largest = std::max(largest, each.has_converged ? std::abs(each.value) : 0);
        }
        for (Pair& each : pairs_) {
            if (!each.has_converged && std::abs(each.value) < std::pow(epsilon(), 0.75) * largest) {
                compare(each, largest * each.mass);
            }
        }
    }

    Recorder& recorder_;
    const EigenProblem& problem_;
    const Preconditioning& M_;
    const Index m_; ///< The columns of X.
    Index p_ = 0;   ///< Of P.
    VecBlock S_;    ///< [X P W].
    VecBlock AS_;
    VecBlock BS_;
    Vec r_{recorder_};
    Small H_{0, 0}; ///< [X P]^H A [X P].
    std::vector<Pair> pairs_;
    double norm_of_A_ = 0;
    double unit_ = 1; ///< M takes a vector of this length to one of about 1, whose square is in range.
    double least_trace_ = DBL_MAX;
    Index iterations_ = 0;
    bool is_fresh_ = false; ///< A X and B X are products, not the results of recurrences.
};

} // namespace

Eigenpairs lobpcg(Recorder& recorder, const EigenProblem& problem, const Preconditioning& M,
                  const Reporter& reporter)
{
    return Lobpcg(recorder, problem, M).solve(reporter);
}

} // namespace morse::sparse
