// New compressed rows from old ones.
#pragma once

#include "sparse/csr.hpp"

namespace morse::sparse {

template <class T>
using Double = std::conditional_t<is_complex<T>, ComplexDouble, double>;

/// Where a matrix has its entries, for code that needs no values.
struct Pattern {
    Index rows;
    const Index* starts;
    const Column* columns;

    Index nonzeros() const { return starts[rows]; }
    Index length(Index i) const { return starts[i + 1] - starts[i]; }

    /// The position in row i of the first column that is not below j.
    Index search(Index i, Index j) const
    {
        constexpr Index short_row = 32;
        Index k = starts[i];
        const Index end = starts[i + 1];
        if (end - k > short_row) {
            return std::lower_bound(columns + k, columns + end, j) - columns;
        }
        while (k < end && columns[k] < j) {
            ++k;
        }
        return k;
    }

    /// The position of entry (i, j), or -1.
    Index find(Index i, Index j) const
    {
        const Index k = search(i, j);
        return k < starts[i + 1] && columns[k] == j ? k : -1;
    }
};

template <class T>
Pattern pattern_of(const Csr<T>& A)
{
    return {A.rows, A.starts.data(), A.columns.data()};
}

/// Turns starts[i + 1] = the length of row i into the rows' starts, and returns their sum.
Index add_up_lengths(Array<Index>& starts);

/// A matrix with unset entries, from starts[i + 1] = the length of row i.
template <class T>
Csr<T> with_lengths(Index cols, Array<Index> starts)
{
    const Index entries = add_up_lengths(starts);
    const Index rows = starts.size() - 1;
    return {rows, cols, std::move(starts), Array<Column>(entries), Array<T>(entries)};
}

template <class T>
Csr<T> copy_of(const Csr<T>& A)
{
    return {A.rows, A.cols, A.starts.copy(), A.columns.copy(), A.values.copy()};
}

/// Sorts one row after another.
class RowOrder {
public:
    /// Where to put a row's columns, which are distinct.
    Column* room_for(Index count)
    {
        if (count + spare > columns_.size()) {
            columns_ = Array<Column>(2 * count + spare);
            ranks_ = Array<Column>(2 * count + spare);
        }
        return columns_.data();
    }

    /// The room may hold several rows, which must be ranked in turn.
    void rank(Index start, Index count);
    /// The place of each column in its sorted row.
    const Column* ranks() const { return ranks_.data(); }

private:
    static constexpr Index spare = 8;

    Array<Column> columns_;
    Array<Column> ranks_;
};

/// A renumbering. Both arrays are empty if it changes nothing.
struct Permutation {
    Array<Column> old_of;
    Array<Column> new_of;

    Permutation() = default;
    explicit Permutation(Array<Column> order);

    bool is_identity() const { return old_of.empty(); }
    Index old_index(Index i) const { return is_identity() ? i : old_of[i]; }
    Index new_index(Index i) const { return is_identity() ? i : new_of[i]; }
};

/// y[i] = x[positions[i]].
template <class T>
void pick(const T* x, const Array<Column>& positions, T* y);

/// A's rows need not be sorted.
template <class T>
Csr<T> permuted(const Csr<T>& A, const Permutation& rows, const Permutation& cols);

template <class T>
Csr<T> adjoint_of(const Csr<T>& A);

} // namespace morse::sparse
