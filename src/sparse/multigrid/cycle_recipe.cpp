#include "sparse/multigrid/cycle_recipe.hpp"

#include "sparse/precond/recipes.hpp"

namespace morse::sparse {
namespace {

/// Each level's matrices, in the recipe's order. The last level has no transfers.
enum Part : unsigned char { Own, Identity, Smoothing, Weighted, Restriction, Prolongation, PartCount };

/// The kinds are the same for every scalar type.
using Step = Stage<double>;

class Steps {
public:
    Steps(const std::vector<float>& weights, bool ends_exactly)
        : weights_(weights), ends_exactly_(ends_exactly)
    {
        visit(0, 0, 1);
    }

    std::vector<Step> list;

private:
    void visit(int depth, int r, int x)
    {
        const auto add = [&](Step::Kind kind, int level, Part part, int from, int to) {
            list.push_back({kind, level * PartCount + part, from, to});
        };
        const int residual = 2 + 3 * depth;
        const int coarse_r = residual + 1;
        const int coarse_x = residual + 2;
        const auto find_residual = [&] {
            add(Step::Multiply, depth, Identity, r, residual);
            add(Step::Subtract, depth, Own, x, residual);
        };
        const bool is_last = depth + 1 == std::ssize(weights_);
        add(Step::Multiply, depth, Smoothing, r, x);
        if (is_last && ends_exactly_) {
            return;
        }
        if (!is_last) {
            find_residual();
            add(Step::Multiply, depth, Restriction, residual, coarse_r);
            visit(depth + 1, coarse_r, coarse_x);
            add(Step::Add, depth, Prolongation, coarse_x, x);
        }
        if (!is_last && weights_[depth + 1] != 0) {
            add(Step::Subtract, depth + 1, Weighted, coarse_x, coarse_r);
            visit(depth + 1, coarse_r, coarse_x);
            add(Step::Add, depth, Prolongation, coarse_x, x);
        }
        find_residual();
        add(Step::Add, depth, Smoothing, residual, x);
    }

    const std::vector<float>& weights_;
    bool ends_exactly_;
};

/// Damped so that no mode grows: a row of the product with A has magnitudes that add up to 1.7 at most.
template <class T>
Csr<T> jacobi_step(const Csr<T>& A)
{
    Csr<T> S = one_in_each_row<T>(A.rows, A.rows, nullptr, nullptr);
    for (Index i = 0; i < A.rows; ++i) {
        const T diagonal = A.values[pattern_of(A).search(i, i)];
        Real<T> sum = 0;
        for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            sum += abs1(A.values[k]);
        }
        S.values[i] = reciprocal(diagonal) * std::min<Real<T>>(1, 1.7F * abs1(diagonal) / sum);
    }
    return S;
}

template <class T>
Csr<T> exact_inverse(const Array<Double<T>>& inverse, const Smoother<Single<T>>& last, double scale)
{
    const Index n = last.rows;
    Csr<T> M = with_lengths<T>(n, Array<Index>(n + 1, n));
    for (Index k = 0; k < n * n; ++k) {
        M.columns[k] = static_cast<Column>(k % n);
        M.values[k] = static_cast<T>(inverse[k / n + k % n * n] * scale / Double<T>(last.pivots[k % n]));
    }
    return M;
}

template <class T>
Csr<T> prolongation(Index rows, const Aggregates& aggregates)
{
    Csr<T> P = one_in_each_row<T>(rows, aggregates.count(), aggregates.of_row.data(), nullptr);
    for (Index i = 0; i < rows; ++i) {
        if (P.columns[i] < 0) {
            P.columns[i] = 0;
            P.values[i] = 0;
        }
    }
    return P;
}

template <class T>
Csr<T> weighted(Csr<T> A, float weight)
{
    for (T& value : A.values) {
        value *= weight != 0 ? weight : 1;
    }
    return A;
}

} // namespace

template <class T>
Recipe<T> cycle_recipe(const Csr<T>& A, const std::vector<Aggregates>& aggregates,
                       const Cycle<Single<T>>& cycle, double scale)
{
    Recipe<T> recipe;
    std::vector<float> weights;
    const bool ends_exactly = !cycle.inverse().empty();
    Csr<T> level = copy_of(A);
    for (Index depth = 0; depth <= std::ssize(aggregates); ++depth) {
        const bool is_last = depth == std::ssize(aggregates);
        const Index n = level.rows;
        weights.push_back(cycle.weight(depth));
        recipe.matrices.resize(depth * PartCount + (is_last ? Restriction : PartCount));
        Csr<T>* own = &recipe.matrices[depth * PartCount];
        own[Identity] = one_in_each_row<T>(n, n, nullptr, nullptr);
        own[Smoothing] = is_last && ends_exactly
                             ? exact_inverse<T>(cycle.inverse(), cycle.smoother(depth), scale)
                             : jacobi_step(level);
        own[Weighted] = weighted(copy_of(weights.back() != 0 ? level : own[Identity]), weights.back());
        own[Own] = std::move(level);
        level = is_last ? Csr<T>() : coarse_matrix(own[Own], aggregates[depth]);
        if (!is_last) {
            Csr<T> P = prolongation<T>(n, aggregates[depth]);
            own[Restriction] = adjoint_of(P);
            own[Prolongation] = weighted(std::move(P), cycle.weight(depth + 1));
        }
    }
    const Steps steps(weights, ends_exactly);
    for (const Step& step : steps.list) {
        recipe.stages.push_back(
            {static_cast<typename Stage<T>::Kind>(step.kind), step.matrix, step.from, step.to});
    }
    return recipe;
}

MORSE_FOR_ALL_SCALARS(cycle_recipe);

} // namespace morse::sparse
