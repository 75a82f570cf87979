#include "sparse/precond/matching.hpp"

#include <span>
#include <vector>

#include "sparse/status.hpp"

namespace morse::sparse {
namespace {

constexpr double far = std::numeric_limits<double>::infinity();

[[noreturn]] void fail()
{
    throw failure(Status::ZeroPivot, "the matrix is singular: every order of its rows leaves a zero pivot");
}

/// The rows, or the columns. An entry costs -log |a|.
struct Side {
    explicit Side(Index n) : prices(n, far), mates(n, -1) {}

    std::vector<Column> unmatched() const
    {
        std::vector<Column> found;
        for (Column i = 0; i < mates.size(); ++i) {
            if (mates[i] < 0) {
                found.push_back(i);
            }
        }
        return found;
    }

    Csr<double> costs;
    Array<double> prices;
    Array<Column> mates;
};

/// Dijkstra's search for augmenting paths, which may start on either side.
/// No entry's cost is below the sum of its row's and its column's price, and a matched one's equals it.
class PathSearch {
public:
    explicit PathSearch(Index n) : nodes_(n, Node()) {}

    /// Grows trees from unmatched roots until they hold as many unmatched nodes. Each tree that has one gains
    /// a match. Nothing changes if that takes more than `steps`.
    void augment(Side& from, Side& to, std::span<const Column> roots, Index steps)
    {
        from_ = &from;
        to_ = &to;
        wanted_ = std::ssize(roots);
        for (Column tree = 0; tree < wanted_; ++tree) {
            relax(roots[tree], tree);
        }
        for (; std::ssize(ends_) < wanted_ && steps > 0; --steps) {
            const Column j = nearest();
            if (to.mates[j] >= 0) {
                relax(to.mates[j], nodes_[j].tree);
            }
        }
        if (std::ssize(ends_) >= wanted_) {
            reprice(roots);
            flip_paths();
        }
        forget();
    }

private:
    /// On the side that the roots are not.
    struct Node {
        double distance = far;
        Column parent = -1;
        Column tree = -1;
    };
    struct Candidate {
        double distance;
        Column node;

        bool operator<(const Candidate& other) const { return distance > other.distance; }
    };

    void relax(Column i, Column tree)
    {
        const Csr<double>& costs = from_->costs;
        for (Index k = costs.starts[i]; k < costs.starts[i + 1]; ++k) {
            const Column j = costs.columns[k];
            const double further =
                reach_ + std::max(0.0, costs.values[k] - from_->prices[i] - to_->prices[j]);
            if (further >= std::min(nodes_[j].distance, bound_)) {
                continue;
            }
            if (std::exchange(nodes_[j], {further, i, tree}).distance == far) {
                touched_.push_back(j);
            }
            if (wanted_ == 1 && to_->mates[j] < 0) {
                bound_ = further;
            }
            if (further == reach_) {
                settle(j);
            } else {
                heap_.push_back({further, j});
                std::push_heap(heap_.begin(), heap_.end());
            }
        }
    }

    void settle(Column j)
    {
        settled_.push_back(j);
        if (to_->mates[j] < 0) {
            ends_.push_back(j);
        }
    }

    /// Those that tie are taken in turn, which keeps the trees alike in size.
    Column nearest()
    {
        while (next_ == settled_.size()) {
            if (heap_.empty()) {
                fail();
            }
            reach_ = heap_.front().distance;
            while (!heap_.empty() && heap_.front().distance == reach_) {
                std::pop_heap(heap_.begin(), heap_.end());
                if (const Column j = heap_.back().node; nodes_[j].distance == reach_) {
                    settle(j);
                }
                heap_.pop_back();
            }
        }
        return settled_[next_++];
    }

    /// Takes the slack out of every path in the trees.
    void reprice(std::span<const Column> roots)
    {
        for (const Column i : roots) {
            from_->prices[i] += reach_;
        }
        for (const Column j : settled_) {
            const double change = reach_ - nodes_[j].distance;
            to_->prices[j] -= change;
            if (to_->mates[j] >= 0) {
                from_->prices[to_->mates[j]] += change;
            }
        }
    }

    void flip_paths()
    {
        is_served_.assign(wanted_, false);
        for (const Column end : ends_) {
            if (is_served_[nodes_[end].tree]) {
                continue;
            }
            is_served_[nodes_[end].tree] = true;
            for (Column j = end; j >= 0; j = std::exchange(from_->mates[nodes_[j].parent], j)) {
                to_->mates[j] = nodes_[j].parent;
            }
        }
    }

    void forget()
    {
        for (const Column j : touched_) {
            nodes_[j].distance = far;
        }
        for (std::vector<Column>* list : {&touched_, &settled_, &ends_}) {
            list->clear();
        }
        heap_.clear();
        next_ = 0;
        reach_ = 0;
        bound_ = far;
    }

    Side* from_ = nullptr;
    Side* to_ = nullptr;
    Index wanted_ = 0;
    double reach_ = 0;
    double bound_ = far; ///< A lone root has an unmatched node this near.
    Array<Node> nodes_;
    std::vector<Column> touched_;
    std::vector<Column> settled_;
    std::size_t next_ = 0; ///< The first of those that has yet to be relaxed.
    std::vector<Column> ends_;
    std::vector<Candidate> heap_;
    std::vector<bool> is_served_;
};

/// The cheapest assignment of rows to columns.
class Assignment {
public:
    Assignment(const Pattern& A, const Array<double>& magnitudes) : n_(A.rows), rows_(n_), columns_(n_)
    {
        Csr<double>& costs = rows_.costs = {
            n_, n_, {A.starts, n_ + 1}, {A.columns, A.nonzeros()}, Array<double>(A.nonzeros())};
        for (Index i = 0; i < n_; ++i) {
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                costs.values[k] = magnitudes[k] > 0 ? cost_of(magnitudes[k]) : far;
                rows_.prices[i] = std::min(rows_.prices[i], costs.values[k]);
            }
            if (rows_.prices[i] == far) {
                fail();
            }
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                double& price = columns_.prices[A.columns[k]];
                price = std::min(price, costs.values[k] - rows_.prices[i]);
            }
        }
        if (std::find(columns_.prices.begin(), columns_.prices.end(), far) != columns_.prices.end()) {
            fail();
        }
    }

    Matching solve() &&
    {
        for (Column i = 0; i < n_; ++i) {
            take_free_column(i);
        }
        find_paths();
        for (Array<double>* prices : {&rows_.prices, &columns_.prices}) {
            std::transform(prices->begin(), prices->end(), prices->begin(),
                           [](double price) { return std::exp(std::clamp(price, -700.0, 700.0)); });
        }
        return {std::move(columns_.mates), {std::move(rows_.prices), std::move(columns_.prices)}};
    }

private:
    /// Rounded so that sums are exact, and paths that tie are seen to.
    static double cost_of(double magnitude) { return std::floor(-std::log(magnitude) * 0x1p30) * 0x1p-30; }

    /// The last paths are long, and a search for each would cross most of the matrix. So in a round each root
    /// gets a short search, and those that are left share one. That takes a few passes over the matrix, and
    /// matches about half of them, provided that rows and columns take turns.
    void find_paths()
    {
        constexpr Index least_steps = 30;
        PathSearch search(n_);
        for (Side *from = &rows_, *to = &columns_;; std::swap(from, to)) {
            std::vector<Column> left = from->unmatched();
            if (left.empty()) {
                return;
            }
            if (from->costs.rows == 0) {
                from->costs = adjoint_of(to->costs);
            }
            for (const Column& i : left) {
                search.augment(*from, *to, {&i, 1}, least_steps + n_ / std::ssize(left));
            }
            left = from->unmatched();
            search.augment(*from, *to, left, n_ + 1);
        }
    }

    void take_free_column(Column i)
    {
        const Csr<double>& costs = rows_.costs;
        Column& mate = rows_.mates[i];
        for (Index k = costs.starts[i]; k < costs.starts[i + 1]; ++k) {
            if (const Column j = costs.columns[k]; columns_.mates[j] < 0 && (mate < 0 || j == i) &&
                                                   costs.values[k] - rows_.prices[i] <= columns_.prices[j]) {
                mate = j;
            }
        }
        if (mate >= 0) {
            columns_.mates[mate] = i;
        }
    }

    Index n_;
    Side rows_;
    Side columns_;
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
