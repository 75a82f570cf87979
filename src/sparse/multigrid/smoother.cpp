#include "sparse/multigrid/smoother.hpp"

#include "sparse/transform.hpp"

namespace morse::sparse {
namespace {

/// The positions that cut a row into, in order: other threads' rows, L, the slice's own rows, the diagonal
/// and its two neighbours, the slice's own again, U, and other threads' again.
struct Cuts {
    Index lower;
    Index inside;
    Index before;
    Index diagonal;
    Index beyond_after;
    Index upper;
    Index outside;
};

/// `left` is a guess at the entries left of the diagonal.
MORSE_INLINE Cuts cut_row(const Pattern& A, Index i, Span block, Index left)
{
    const Index start = A.starts[i];
    const Index end = A.starts[i + 1];
    const Index top = i & -Index{slice_rows};
    Cuts at{start, 0, 0, start + left, 0, 0, end};
    if (at.diagonal >= end || A.columns[at.diagonal] != i) {
        at.diagonal = start;
        for (Index k = start; k < end; ++k) {
            at.diagonal += A.columns[k] < i ? 1 : 0;
        }
    }
    while (A.columns[at.lower] < block.first) {
        ++at.lower;
    }
    while (A.columns[at.outside - 1] >= block.end) {
        --at.outside;
    }
    at.before = at.diagonal - (A.columns[std::max(at.diagonal - 1, at.lower)] == i - 1 ? 1 : 0);
    at.beyond_after = at.diagonal + (A.columns[std::min(at.diagonal + 1, at.outside - 1)] == i + 1 ? 2 : 1);
    for (at.inside = at.before; at.inside > at.lower && A.columns[at.inside - 1] >= top;) {
        --at.inside;
    }
    for (at.upper = at.beyond_after; at.upper < at.outside && A.columns[at.upper] < top + slice_rows;) {
        ++at.upper;
    }
    return at;
}

/// Fills in one block's part of a smoother.
template <class T>
class Splitter {
public:
    using S = Single<T>;

    Splitter(const Csr<T>& A, const SmootherInput<T>& input, Span block, Smoother<S>& result)
        : A_(pattern_of(A)), values_(A.values.data()), input_(input), block_(block), result_(result),
          upper_sums_(input.is_alone ? block.end - block.first : 0)
    {
    }

    typename Smoother<S>::Writers split()
    {
        const Index half =
            (A_.starts[block_.end] - A_.starts[block_.first] - (block_.end - block_.first)) / 2;
        typename Smoother<S>::Writers writers{
            {half, sizeof(S), A_.rows}, {half, sizeof(S), A_.rows}, {half / 32, sizeof(S), A_.rows}};
        const auto scaled = [this](Index lane, Index k) {
            return static_cast<S>(values_[k] * inverses_[lane]);
        };
        for (Index top = block_.first; top < block_.end; top += slice_rows) {
            const Index end = std::min(top + slice_rows, block_.end);
            if (const Index most = A_.starts[end] - A_.starts[top]; most > rest_columns_.size()) {
                rest_columns_ = Array<Column>(2 * most);
                rest_values_ = Array<S>(2 * most);
            }
            lower_.columns = upper_.columns = A_.columns;
            rest_.columns = rest_columns_.data();
            lower_.first_row = upper_.first_row = rest_.first_row = top;
            rest_count_ = 0;
            // Both steps wait for divisions, which overlap better in loops of their own.
            Cuts cuts[slice_rows];
            T diagonals[slice_rows];
            for (Index i = top; i < end; ++i) {
                const Cuts& at = cuts[i - top] = cut_row(A_, i, block_, left_);
                left_ = at.diagonal - A_.starts[i];
                diagonals[i - top] = input_.is_alone ? modified_diagonal(i, at) : values_[at.diagonal];
            }
            for (Index i = top; i < end; ++i) {
                split_row(i, i - top, cuts[i - top], diagonals[i - top]);
            }
            for (Index i = end; i < top + slice_rows; ++i) {
                pad_row(i, i - top);
            }
            result_.lower[top / slice_rows] = writers.lower.template write<S>(lower_, scaled);
            result_.upper[top / slice_rows] = writers.upper.template write<S>(upper_, scaled);
            result_.rest[top / slice_rows] =
                rest_count_ == 0 ? Slice<S>{}
                                 : writers.rest.template write<S>(
                                       rest_, [this](Index /*lane*/, Index k) { return rest_values_[k]; });
        }
        return writers;
    }

private:
    void split_row(Index i, Index lane, const Cuts& at, T diagonal)
    {
        const bool has_rest = at.lower != A_.starts[i] || at.inside != at.before ||
                              at.beyond_after != at.upper || at.outside != A_.starts[i + 1];
        lower_.starts[lane] = at.lower;
        lower_.ends[lane] = at.inside;
        upper_.starts[lane] = at.upper;
        upper_.ends[lane] = at.outside;
        rest_.starts[lane] = rest_count_;
        const T pivot = has_rest || input_.mirror != nullptr ? take_rest(i, at, diagonal) : diagonal;
        rest_.ends[lane] = rest_count_;
        const T inverse = inverses_[lane] = reciprocal(pivot);
        result_.before[i] = static_cast<S>(values_[at.before] * (inverse * Real<T>(at.diagonal - at.before)));
        result_.after[i] = static_cast<S>(values_[at.beyond_after - 1] *
                                          (inverse * Real<T>(at.beyond_after - 1 - at.diagonal)));
        result_.pivots[i] = static_cast<S>(Double<T>(pivot) * input_.scale);
        if (input_.inverse_pivots != nullptr) {
            input_.inverse_pivots[i] = inverse;
            return;
        }
        Double<T> sum = 0;
        for (Index k = A_.starts[i]; k < A_.starts[i + 1]; ++k) {
            sum += values_[k];
        }
        result_.row_sums[i] = static_cast<S>(sum * Double<T>(inverse));
        result_.inverse_pivots[i] = reciprocal(result_.pivots[i]);
    }

    /// The two sweeps solve with (D + L) D^-1 (D + U). This D gives that nearly the row sums of A.
    T modified_diagonal(Index i, const Cuts& at)
    {
        constexpr Real<T> share = 0.93F;
        constexpr Real<T> least = 0.6F;
        const T diagonal = values_[at.diagonal];
        if (input_.mirror != nullptr) {
            return diagonal * Real<T>{input_.mirror->shrinkage[i]};
        }
        T fill = 0;
        for (Index k = at.lower; k < at.diagonal; ++k) {
            fill += values_[k] * upper_sums_[A_.columns[k] - block_.first];
        }
        T upper = 0;
        for (Index k = at.diagonal + 1; k < at.outside; ++k) {
            upper += values_[k];
        }
        const T inverse = reciprocal(diagonal);
        const Real<T> kept = std::clamp<Real<T>>(1 - std::real(fill * (share * inverse)), least, 1);
        upper_sums_[i - block_.first] = std::clamp<Real<T>>(std::real(upper * inverse), -1, 1) / kept;
        return diagonal * Real<T>{result_.shrinkage[i] = static_cast<float>(kept)};
    }

    /// Lists the row's part of E, and returns its pivot. Jacobi's method on large couplings must be damped.
    [[gnu::noinline]] T take_rest(Index i, const Cuts& at, T diagonal)
    {
        const Span left[] = {{A_.starts[i], at.lower}, {at.inside, at.before}};
        const Span right[] = {{at.beyond_after, at.upper}, {at.outside, A_.starts[i + 1]}};
        double growth = 0;
        if (input_.mirror != nullptr) {
            growth = abs1(input_.mirror->pivots[i]) / (abs1(diagonal) * input_.scale);
        } else {
            for (const Span span : {left[0], left[1], right[0], right[1]}) {
                for (Index k = span.first; k < span.end; ++k) {
                    growth += abs1(values_[k]);
                }
            }
            growth = 0.5 + 0.8 * growth / abs1(diagonal);
        }
        const bool grows = growth > (input_.mirror != nullptr ? 1.001 : 1.002);
        const T pivot = grows ? diagonal * static_cast<Real<T>>(growth) : diagonal;
        const T inverse = reciprocal(pivot);
        const auto append = [&](Span span) {
            for (Index k = span.first; k < span.end; ++k, ++rest_count_) {
                rest_columns_[rest_count_] = A_.columns[k];
                rest_values_[rest_count_] =
                    static_cast<S>((k == at.diagonal ? diagonal - pivot : values_[k]) * inverse);
            }
        };
        append(left[0]);
        append(left[1]);
        append({at.diagonal, at.diagonal + (grows ? 1 : 0)});
        append(right[0]);
        append(right[1]);
        return pivot;
    }

    void pad_row(Index i, Index lane)
    {
        for (SliceRows* part : {&lower_, &upper_, &rest_}) {
            part->starts[lane] = part->ends[lane] = 0;
        }
        result_.before[i] = result_.after[i] = result_.pivots[i] = 0;
        if (input_.inverse_pivots == nullptr) {
            result_.row_sums[i] = result_.inverse_pivots[i] = 0;
        }
    }

    Pattern A_;
    const T* values_;
    SmootherInput<T> input_;
    Span block_;
    Smoother<S>& result_;
    Array<Real<T>> upper_sums_; ///< Of the rows so far, over their modified diagonals.

    // The slice in hand.
    SliceRows lower_{};
    SliceRows upper_{};
    SliceRows rest_{};
    T inverses_[slice_rows] = {};
    Array<Column> rest_columns_;
    Array<S> rest_values_;
    Index rest_count_ = 0;
    Index left_ = 0; ///< The last row's entries before its diagonal.
};

template <class S>
Smoother<S> empty_smoother(const Pattern& A, const Blocks& blocks, bool is_finest)
{
    Smoother<S> result;
    result.rows = A.rows;
    result.nonzeros = A.nonzeros();
    result.blocks = blocks;
    result.writers.resize(blocks.count());
    const Index slices = ceil_div(A.rows, slice_rows);
    for (Array<Slice<S>>* part : {&result.lower, &result.upper, &result.rest}) {
        *part = Array<Slice<S>>(slices);
    }
    for (Array<S>* part : {&result.before, &result.after, &result.pivots}) {
        *part = Array<S>(slices * slice_rows);
    }
    for (Array<S>* part : {&result.row_sums, &result.inverse_pivots}) {
        *part = Array<S>(is_finest ? 0 : slices * slice_rows);
    }
    return result;
}

} // namespace

template <class T>
Smoother<Single<T>> smoother_of(const Csr<T>& A, const SmootherInput<T>& input)
{
    auto result = empty_smoother<Single<T>>(pattern_of(A), input.blocks, input.inverse_pivots != nullptr);
    result.shrinkage = Array<float>(input.is_alone ? A.rows : 0);
    input.blocks.each(2, [&](Index block, Span rows) {
        result.writers[block] = Splitter<T>(A, input, rows, result).split();
    });
    return result;
}

MORSE_FOR_ALL_SCALARS(smoother_of);

} // namespace morse::sparse
