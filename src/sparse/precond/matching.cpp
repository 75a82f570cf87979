#include "sparse/precond/matching.hpp"

#include <vector>

#include "sparse/status.hpp"

namespace morse::sparse {
namespace {

constexpr double far = std::numeric_limits<double>::infinity();

/// The cheapest assignment of rows to columns, by shortest augmenting paths. An entry costs -log |a|.
/// No entry's cost is below the sum of its row's and its column's price, and a matched one's equals it.
class Assignment {
public:
    Assignment(const Pattern& A, const Array<double>& magnitudes)
        : A_(A), costs_(A.nonzeros()), row_prices_(A.rows, far), column_prices_(A.rows, far),
          row_of_(A.rows, -1), column_of_(A.rows, -1), distances_(A.rows, far), reached_from_(A.rows),
          is_settled_(A.rows, false)
    {
        for (Index i = 0; i < A.rows; ++i) {
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                costs_[k] = magnitudes[k] > 0 ? -std::log(magnitudes[k]) : far;
                row_prices_[i] = std::min(row_prices_[i], costs_[k]);
            }
            if (row_prices_[i] == far) {
                fail();
            }
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                column_prices_[A.columns[k]] =
                    std::min(column_prices_[A.columns[k]], costs_[k] - row_prices_[i]);
            }
        }
        if (std::find(column_prices_.begin(), column_prices_.end(), far) != column_prices_.end()) {
            fail();
        }
    }

    Matching solve() &&
    {
        for (Column i = 0; i < A_.rows; ++i) {
            take_free_column(i);
        }
        for (Column i = 0; i < A_.rows; ++i) {
            if (column_of_[i] < 0) {
                augment(i);
            }
        }
        for (Array<double>* prices : {&row_prices_, &column_prices_}) {
            std::transform(prices->begin(), prices->end(), prices->begin(),
                           [](double price) { return std::exp(std::clamp(price, -700.0, 700.0)); });
        }
        return {std::move(row_of_), {std::move(row_prices_), std::move(column_prices_)}};
    }

private:
    struct Candidate {
        double distance;
        Column column;

        bool operator<(const Candidate& other) const { return distance > other.distance; }
    };

    [[noreturn]] static void fail()
    {
        throw failure(Status::ZeroPivot,
                      "the matrix is singular: every order of its rows leaves a zero pivot");
    }

    double slack(Index i, Index k) const
    {
        return std::max(0.0, costs_[k] - row_prices_[i] - column_prices_[A_.columns[k]]);
    }

    void take_free_column(Column i)
    {
        for (Index k = A_.starts[i]; k < A_.starts[i + 1]; ++k) {
            if (const Column j = A_.columns[k];
                row_of_[j] < 0 && slack(i, k) == 0 && (column_of_[i] < 0 || j == i)) {
                column_of_[i] = j;
            }
        }
        if (column_of_[i] >= 0) {
            row_of_[column_of_[i]] = i;
        }
    }

    /// Offers row i's columns to the search. `best` is the nearest free one so far.
    void relax(Column i, double distance, Candidate& best)
    {
        for (Index k = A_.starts[i]; k < A_.starts[i + 1]; ++k) {
            const Column j = A_.columns[k];
            const double further = distance + slack(i, k);
            if (is_settled_[j] || further >= std::min(distances_[j], best.distance)) {
                continue;
            }
            if (std::exchange(distances_[j], further) == far) {
                touched_.push_back(j);
            }
            reached_from_[j] = i;
            if (row_of_[j] < 0) {
                best = {further, j};
            } else {
                heap_.push_back({further, j});
                std::push_heap(heap_.begin(), heap_.end());
            }
        }
    }

    void augment(Column start)
    {
        Candidate best{far, -1};
        relax(start, 0, best);
        while (!heap_.empty() && heap_.front().distance < best.distance) {
            std::pop_heap(heap_.begin(), heap_.end());
            const Candidate next = heap_.back();
            heap_.pop_back();
            if (!std::exchange(is_settled_[next.column], true)) {
                relax(row_of_[next.column], next.distance, best);
            }
        }
        if (best.column < 0) {
            fail();
        }
        row_prices_[start] += best.distance;
        for (const Column j : touched_) {
            if (std::exchange(is_settled_[j], false)) {
                row_prices_[row_of_[j]] += best.distance - distances_[j];
                column_prices_[j] -= best.distance - distances_[j];
            }
            distances_[j] = far;
        }
        for (Column j = best.column; j >= 0; j = std::exchange(column_of_[reached_from_[j]], j)) {
            row_of_[j] = reached_from_[j];
        }
        touched_.clear();
        heap_.clear();
    }

    Pattern A_;
    Array<double> costs_;
    Array<double> row_prices_;
    Array<double> column_prices_;
    Array<Column> row_of_;
    Array<Column> column_of_;

    // One search.
    Array<double> distances_;
    Array<Column> reached_from_;
    Array<bool> is_settled_;
    std::vector<Column> touched_;
    std::vector<Candidate> heap_;
};

} // namespace

Scaling equilibrate(const Pattern& A, const Array<double>& magnitudes)
{
    // Ruiz's iteration: each step halves the logarithm of the spread.
    constexpr int steps = 8;
    Scaling scaling{Array<double>(A.rows, 1), Array<double>(A.rows, 1)};
    for (int step = 0; step < steps; ++step) {
        Scaling largest{Array<double>(A.rows, 0), Array<double>(A.rows, 0)};
        for (Index i = 0; i < A.rows; ++i) {
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                const double size = magnitudes[k] * (scaling.rows[i] * scaling.columns[A.columns[k]]);
                largest.rows[i] = std::max(largest.rows[i], size);
                largest.columns[A.columns[k]] = std::max(largest.columns[A.columns[k]], size);
            }
        }
        for (Index i = 0; i < A.rows; ++i) {
            scaling.rows[i] /= largest.rows[i] > 0 ? std::sqrt(largest.rows[i]) : 1;
            scaling.columns[i] /= largest.columns[i] > 0 ? std::sqrt(largest.columns[i]) : 1;
        }
    }
    return scaling;
}

Matching match(const Pattern& A, const Array<double>& magnitudes)
{
    return Assignment(A, magnitudes).solve();
}

} // namespace morse::sparse
