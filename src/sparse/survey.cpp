#include "sparse/survey.hpp"

#include <vector>

#include "sparse/pieces.hpp"
#include "sparse/transform.hpp"

namespace morse::sparse {
namespace {

struct Sums {
    /// Of w(i) w(j) a(i, j), where the real parts change sign across the diagonal: 0 for a Hermitian matrix.
    ComplexDouble asymmetry;
    double magnitude = 0;
    double unopposed = 0;
    double imbalance = 0;
    double two_way = 0;
    Index reach = 0;
    double worst_dominance = 0;
    double least_diagonal = std::numeric_limits<double>::max();
    double largest_diagonal = 0;
    Index zeros = 0;
    Index positives = 0;
    Index negatives = 0;
    Index lone_positives = 0;
    Index lone_negatives = 0;
};

constexpr std::size_t weight_count = 1024;

struct Weights {
    double of[weight_count] = {};

    constexpr Weights()
    {
        std::uint64_t state = 1;
        for (double& weight : of) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            weight = 0.5 + static_cast<double>(state >> 11) * 0x1p-54;
        }
    }
    double operator()(std::size_t i) const { return of[(i + i / weight_count) % weight_count]; }
};

constexpr Weights weight;

template <class T>
void add_row(const Csr<T>& A, Index i, Sums& sums)
{
    Double<T> weighted[2] = {};
    Double<T> total = 0;
    double magnitude = 0;
    const auto add = [&](Index k, Double<T>& side) {
        const Double<T> a = A.values[k];
        side += weight(A.columns[k]) * a;
        total += a;
        magnitude += abs1(a);
    };
    Index k = A.starts[i];
    const Index end = A.starts[i + 1];
    for (; k < end && A.columns[k] < i; ++k) {
        add(k, weighted[0]);
    }
    const double left = magnitude;
    const Double<T> diagonal = k < end && A.columns[k] == i ? A.values[k++] : T(0);
    for (; k < end; ++k) {
        add(k, weighted[1]);
    }
    const double imaginary = std::imag(weighted[0] + weighted[1] + diagonal);
    sums.asymmetry += weight(i) * ComplexDouble(std::real(weighted[0] - weighted[1]), imaginary);
    sums.magnitude += magnitude;
    const double size = abs1(diagonal);
    if (size == 0) {
        ++sums.zeros;
        return;
    }
    sums.positives += std::real(diagonal) > 0 ? 1 : 0;
    sums.negatives += std::real(diagonal) < 0 ? 1 : 0;
    sums.least_diagonal = std::min(sums.least_diagonal, size);
    sums.largest_diagonal = std::max(sums.largest_diagonal, size);
    const double dominance = magnitude < 1e100 * std::min(size, 1e200) ? magnitude / size : 1e100;
    sums.worst_dominance = std::max(sums.worst_dominance, dominance);
    sums.reach += A.columns[end - 1] - A.columns[A.starts[i]];
    if (magnitude > 1e-300) {
        const double inverse = 1 / magnitude;
        sums.unopposed += 0.5 + (std::real(diagonal) < 0 ? -0.5 : 0.5) * std::real(total) * inverse;
        sums.imbalance += abs1(total + diagonal) / (magnitude + size);
        sums.two_way += left * inverse * (1 - left * inverse) * (dominance * dominance);
    } else {
        sums.lone_positives += std::real(diagonal) > 0 ? 1 : 0;
        sums.lone_negatives += std::real(diagonal) < 0 ? 1 : 0;
    }
}

Survey summary(const std::vector<Sums>& blocks, Index rows, Index nonzeros, double epsilon)
{
    Sums all;
    for (const Sums& sums : blocks) {
        all = {all.asymmetry + sums.asymmetry,
               all.magnitude + sums.magnitude,
               all.unopposed + sums.unopposed,
               all.imbalance + sums.imbalance,
               all.two_way + sums.two_way,
               all.reach + sums.reach,
               std::max(all.worst_dominance, sums.worst_dominance),
               std::min(all.least_diagonal, sums.least_diagonal),
               std::max(all.largest_diagonal, sums.largest_diagonal),
               all.zeros + sums.zeros,
               all.positives + sums.positives,
               all.negatives + sums.negatives,
               all.lone_positives + sums.lone_positives,
               all.lone_negatives + sums.lone_negatives};
    }
    // The entries' rounding errors mostly cancel.
    const double tolerance = 16 * epsilon / std::sqrt(static_cast<double>(nonzeros + 1)) + 1e-14;
    return {rows,
            nonzeros,
            abs1(all.asymmetry) <= tolerance * all.magnitude,
            all.zeros,
            all.positives == rows || all.negatives == rows,
            all.positives == rows,
            all.positives + all.lone_negatives == rows || all.negatives + all.lone_positives == rows,
            all.least_diagonal,
            all.largest_diagonal,
            all.worst_dominance,
            all.unopposed / static_cast<double>(rows),
            all.imbalance / static_cast<double>(rows),
            all.two_way / static_cast<double>(rows),
            2 * static_cast<double>(rows) * static_cast<double>(rows) / static_cast<double>(all.reach + 1)};
}

} // namespace

template <class T>
Survey survey_of(const Csr<T>& A)
{
    const Blocks blocks(A.rows, A.nonzeros());
    std::vector<Sums> parts(blocks.count());
    blocks.each(1, [&](Index block, Span span) {
        Sums sums;
        for (Index i = span.first; i < span.end; ++i) {
            add_row(A, i, sums);
        }
        parts[block] = sums;
    });
    return summary(parts, A.rows, A.nonzeros(), std::numeric_limits<Real<T>>::epsilon());
}

MORSE_FOR_ALL_SCALARS(survey_of);

} // namespace morse::sparse
