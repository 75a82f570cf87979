#include "sparse/precond/threshold.hpp"

#include "sparse/ordering.hpp"
#include "sparse/precond/recipes.hpp"
#include "sparse/precond/triangles.hpp"

namespace morse::sparse {
namespace {

constexpr double default_fill = 10;

/// Saad's ILUTP (Iterative Methods for Sparse Linear Systems, 10.4), in double precision.
template <class D>
class Elimination {
public:
    Elimination(Index n, Index nonzeros, double fill)
        : column_at_(n), place_of_(n), work_(n, 0), is_present_(n, false), diagonals_(n), starts_(n + 1, 0),
          tolerance_(std::min(0.1, std::pow(fill, -4))),
          most_(static_cast<Index>(std::min(1e9, fill * std::max(0.5 * static_cast<double>(nonzeros), 2e4) /
                                                     static_cast<double>(n))) +
                1)
    {
        for (Index j = 0; j < n; ++j) {
            column_at_[j] = place_of_[j] = static_cast<Column>(j);
        }
    }

    /// Adds to the row in hand.
    void add(Column column, D value)
    {
        if (!is_present_[column]) {
            is_present_[column] = true;
            if (place_of_[column] < row_) {
                pending_.push_back(-place_of_[column]);
                std::push_heap(pending_.begin(), pending_.end());
            } else {
                upper_.push_back(column);
            }
        }
        work_[column] += value;
    }

    /// Eliminates the row in hand. Its largest entry was `size`.
    void finish_row(double size)
    {
        add(column_at_[row_], 0);
        double tolerance = tolerance_ * size;
        lower_.clear();
        while (!pending_.empty()) {
            std::pop_heap(pending_.begin(), pending_.end());
            const Column k = -pending_.back();
            pending_.pop_back();
            const D value = take(column_at_[k]);
            if (abs1(value) <= tolerance) {
                continue;
            }
            const D multiplier = value * reciprocal(entries_[diagonals_[k]].value);
            for (Index p = diagonals_[k] + 1; p < starts_[k + 1]; ++p) {
                add(entries_[p].column, -multiplier * entries_[p].value);
            }
            lower_.push_back({multiplier, static_cast<float>(abs1(value) / size), column_at_[k]});
            // This bounds a row's work.
            tolerance *= std::ssize(lower_) % (2 * most_) == 0 ? 10 : 1;
        }
        keep_largest(lower_);
        finish_upper(size);
        starts_[++row_] = std::ssize(entries_);
    }

    /// The factors, with A's column numbers in no order.
    template <class T>
    Csr<T> factors()
    {
        const Index count = std::ssize(entries_);
        Csr<T> F{row_, row_, std::move(starts_), Array<Column>(count), Array<T>(count)};
        for (Index k = 0; k < count; ++k) {
            F.columns[k] = entries_[k].column;
            F.values[k] = static_cast<T>(entries_[k].value);
        }
        entries_ = std::vector<Entry>(); // Assigning {} would keep its memory.
        return F;
    }

    Array<Column> pivot_columns() { return std::move(column_at_); }

private:
    struct Entry {
        D value;
        float size;
        Column column;
    };

    D take(Column column)
    {
        is_present_[column] = false;
        return std::exchange(work_[column], 0);
    }

    void keep_largest(std::vector<Entry>& part)
    {
        const Index count = std::min(most_, std::ssize(part));
        std::nth_element(part.begin(), part.begin() + count, part.end(),
                         [](const Entry& a, const Entry& b) { return a.size > b.size; });
        entries_.insert(entries_.end(), part.begin(), part.begin() + count);
    }

    void finish_upper(double size)
    {
        constexpr double small_pivot = 0.02;
        const Column diagonal = column_at_[row_];
        Column largest = diagonal;
        for (const Column column : upper_) {
            largest = abs1(work_[column]) > abs1(work_[largest]) ? column : largest;
        }
        const Column pivot = abs1(work_[diagonal]) < small_pivot * abs1(work_[largest]) ? largest : diagonal;
        std::swap(column_at_[row_], column_at_[place_of_[pivot]]);
        std::swap(place_of_[diagonal], place_of_[pivot]);
        const D value = take(pivot);
        const bool is_lost = !(abs1(value) > 1e-8 * tolerance_ * size && abs1(value) < 1e30 * size);
        diagonals_[row_] = std::ssize(entries_);
        entries_.push_back({is_lost ? D(std::sqrt(tolerance_) * size) : value, 0, pivot});
        lower_.clear();
        for (const Column column : upper_) {
            const D other = take(column);
            if (abs1(other) > tolerance_ * std::min(size, abs1(value))) {
                lower_.push_back({other, static_cast<float>(abs1(other) / size), column});
            }
        }
        upper_.clear();
        keep_largest(lower_);
    }

    Array<Column> column_at_;
    Array<Column> place_of_;
    Array<D> work_;
    Array<bool> is_present_;
    Array<Index> diagonals_;
    Array<Index> starts_;
    std::vector<Entry> entries_;
    double tolerance_;
    Index most_; ///< Entries in a row of either factor.

    Index row_ = 0;
    std::vector<Column> pending_; ///< A heap of the negated places left of the diagonal.
    std::vector<Column> upper_;
    std::vector<Entry> lower_;
};

template <class T>
class ThresholdFactors final : public Refreshable<T> {
public:
    ThresholdFactors(const Csr<T>& A, double fill)
        : fill_(fill), rows_(elimination_order(pattern_of(A), pattern_of(adjoint_of(A)))), in_(A.rows),
          out_(A.rows)
    {
    }

    void refresh(const Csr<T>& A) override
    {
        triangles_.reset();
        Elimination<Double<T>> elimination(A.rows, A.nonzeros(), fill_);
        for (const Column i : rows_.old_of) {
            double size = 0;
            for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
                elimination.add(rows_.new_of[A.columns[k]], A.values[k]);
                size = std::max<double>(size, abs1(A.values[k]));
            }
            if (size == 0) {
                throw ZeroPivot{"ILUT", i};
            }
            elimination.finish_row(size);
        }
        const Permutation pivots(elimination.pivot_columns());
        Csr<T> F = permuted(elimination.template factors<T>(), {}, pivots);
        Array<Column> columns(A.rows);
        for (Index j = 0; j < A.rows; ++j) {
            columns[j] = rows_.old_of[pivots.old_of[j]];
        }
        columns_ = Permutation(std::move(columns));
        levels_ = Levels(pattern_of(F));
        if (const Permutation& order = levels_.renumbering(); !order.is_identity()) {
            F = permuted(F, order, order);
        }
        triangles_ = std::make_unique<Triangles<T>>(F, levels_, false);
    }

    void apply(const T* r, T* z) override
    {
        pick(r, rows_.old_of, in_.data());
        triangles_->solve(in_.data(), out_.data());
        pick(out_.data(), columns_.new_of, z);
    }

    void apply_adjoint(const T* r, T* z) override
    {
        pick(r, columns_.old_of, in_.data());
        triangles_->solve_adjoint(in_.data(), out_.data());
        pick(out_.data(), rows_.new_of, z);
    }

    Recipe<T> recipe() const override
    {
        const Index n = in_.size();
        Recipe<T> result = triangles_->recipe();
        surround(result, one_in_each_row<T>(n, n, rows_.old_of.data(), nullptr),
                 one_in_each_row<T>(n, n, columns_.new_of.data(), nullptr));
        return result;
    }

private:
    double fill_;
    Permutation rows_;
    Permutation columns_;
    Levels levels_;
    std::unique_ptr<Triangles<T>> triangles_;
    Array<T> in_;
    Array<T> out_;
};

} // namespace

template <class T>
Built<T> threshold_factors(const Csr<T>& A, double fill)
{
    Built<T> M = std::make_unique<ThresholdFactors<T>>(A, fill > 0 ? fill : default_fill);
    M->refresh(A);
    return M;
}

MORSE_FOR_ALL_SCALARS(threshold_factors);

} // namespace morse::sparse
