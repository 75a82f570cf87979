#include "sparse/multigrid/balance.hpp"

#include "sparse/pieces.hpp"

namespace morse::sparse {
namespace {

/// A scaling shows in the diagonal: by half if it is on both sides, and in full if it is on one.
enum class Guess : unsigned char { One, InverseRoot, Inverse };

double weight_of(Guess guess, double diagonal)
{
    if (guess == Guess::One) {
        return 1;
    }
    return guess == Guess::Inverse ? 1 / diagonal : 1 / std::sqrt(diagonal);
}

/// Looks for weights v > 0 with A v near 0, or with v^T A near 0, where each row has its diagonal's sign.
template <class T>
class NullVector {
public:
    NullVector(const Csr<T>& A, bool is_left) : A_(A), pattern_(pattern_of(A)), is_left_(is_left) {}

    bool is_constant() const { return misfit(Guess::One) < few; }

    Array<double> find(std::initializer_list<Guess> guesses) const
    {
        const Guess guess = std::ranges::min(guesses, {}, [&](Guess each) { return misfit(each); });
        Array<double> v(A_.rows);
        for_rows(A_.rows, A_.nonzeros(), [&](Index i) { v[i] = weight_of(guess, abs1(diagonal(i))); });
        if (misfit(guess) >= few) {
            relax(v);
        }
        return v;
    }

    double sign(Index i) const { return std::real(diagonal(i)) < 0 ? -1 : 1; }

private:
    static constexpr double few = 0.0006;

    Double<T> diagonal(Index i) const { return A_.values[pattern_.search(i, i)]; }

    /// The mean share by which a row's other entries outweigh its diagonal, from a sample. A diagonal that
    /// outweighs them is no fault: that is a boundary, or a mass.
    double misfit(Guess guess) const
    {
        constexpr Index samples = 509;
        constexpr double harmless = 0.02;
        constexpr double most = 0.1; // So that a few odd rows decide nothing.
        double total = 0;
        for (Index sample = 0; sample < samples; ++sample) {
            const Index i = A_.rows * (2 * sample + 1) / (2 * samples);
            const double own = weight_of(guess, abs1(diagonal(i))) * abs1(diagonal(i));
            const double others = opposing_sum(i, guess);
            total += others > own ? std::clamp(1 - own / others - harmless, 0.0, most) : 0;
        }
        return total / samples;
    }

    double opposing_sum(Index i, Guess guess) const
    {
        constexpr Index most_entries = 1000;
        double sum = 0;
        for (Index k = A_.starts[i]; k < A_.starts[i + 1] && pattern_.length(i) <= most_entries; ++k) {
            const Index j = A_.columns[k];
            const Index at = is_left_ ? pattern_.find(j, i) : k;
            if (j != i && at >= 0) {
                const double weight = guess == Guess::One ? 1 : weight_of(guess, abs1(diagonal(j)));
                sum -= sign(is_left_ ? j : i) * std::real(A_.values[at]) * weight;
            }
        }
        return sum;
    }

    /// Damped Jacobi sweeps. Weights need only vary smoothly, so a few are enough at any size.
    void relax(Array<double>& v) const
    {
        constexpr int sweeps = 16;
        constexpr double step = 0.7;
        constexpr double most_change = 1e5;
        const Csr<T> adjoint = is_left_ ? adjoint_of(A_) : Csr<T>();
        const Csr<T>& B = is_left_ ? adjoint : A_;
        Array<double> inverses(A_.rows);
        for_rows(A_.rows, A_.nonzeros(), [&](Index i) {
            inverses[i] = sign(i) / abs1(diagonal(i));
            v[i] *= is_left_ ? sign(i) : 1;
        });
        const Array<double> start = v.copy();
        Array<double> next(A_.rows);
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for_rows(B.rows, B.nonzeros(), [&](Index i) {
                double sum = 0;
                for (Index k = B.starts[i]; k < B.starts[i + 1]; ++k) {
                    sum += B.columns[k] != i ? std::real(B.values[k]) * v[B.columns[k]] : 0;
                }
                const double change = std::clamp(-sum * inverses[i] / start[i], 1 / most_change, most_change);
                next[i] = (1 - step) * v[i] + step * change * start[i];
            });
            std::swap(v, next);
        }
        std::transform(v.begin(), v.end(), v.begin(), [](double x) { return std::abs(x); });
    }

    const Csr<T>& A_;
    Pattern pattern_;
    bool is_left_;
};

} // namespace

template <class T>
std::optional<Scaling> balance(const Csr<T>& A, const Survey& survey)
{
    // With central differences of a fast flow, sweeps would diverge, and the boundary looks like a scaling.
    if (!survey.hermitian && survey.unopposed_share > 0.02) {
        return std::nullopt;
    }
    const NullVector<T> right(A, false);
    const NullVector<T> left(A, true);
    if (survey.couples_one_sign && right.is_constant() && (survey.hermitian || left.is_constant())) {
        return std::nullopt;
    }
    Scaling scaling;
    if (survey.hermitian && survey.couples_one_sign) {
        scaling.columns = right.find({Guess::One, Guess::InverseRoot});
        scaling.rows = scaling.columns.copy();
        return scaling;
    }
    scaling.columns = right.find({Guess::One, Guess::InverseRoot, Guess::Inverse});
    scaling.rows = left.find({Guess::One, Guess::InverseRoot, Guess::Inverse});
    for_rows(A.rows, A.nonzeros(), [&](Index i) { scaling.rows[i] *= left.sign(i); });
    return scaling;
}

MORSE_FOR_ALL_SCALARS(balance);

} // namespace morse::sparse
