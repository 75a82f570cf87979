#include "sparse/transform.hpp"

#include <vector>

#include "sparse/pieces.hpp"

namespace morse::sparse {
namespace {

/// Puts the entries of some renumbered rows one after another.
template <class T>
void copy_rows(const Csr<T>& A, const Permutation& rows, Span wanted, Column* columns, T* values)
{
    // The rows lie anywhere. Each of these loads needs the one before, so each is asked for well ahead.
    constexpr Index ahead = 16;
    const auto row_at = [&](Index i) { return rows.old_index(std::min(i, A.rows - 1)); };
    for (Index i = wanted.first; i < wanted.end; ++i) {
        __builtin_prefetch(A.starts.data() + row_at(i + 2 * ahead));
        const Index coming = row_at(i + ahead);
        for (const Index k : {A.starts[coming], A.starts[coming + 1]}) {
            __builtin_prefetch(A.columns.data() + k);
            __builtin_prefetch(A.values.data() + k);
        }
        const Index row = rows.old_index(i);
        for (Index k = A.starts[row], end = A.starts[row + 1]; k < end; ++k) {
            *columns++ = A.columns[k];
            *values++ = A.values[k];
        }
    }
}

} // namespace

Index add_up_lengths(Array<Index>& starts)
{
    Index total = starts[0] = 0;
    for (Index& start : starts) {
        start = total += start;
    }
    return total;
}

void RowOrder::rank(Index start, Index count)
{
    const Column* columns = columns_.data() + start;
    Column* ranks = ranks_.data() + start;
    // Counting has no branch to mispredict.
    constexpr Index short_row = 64;
    if (count <= short_row) {
        using Four [[gnu::vector_size(16)]] = Column;
        for (Index first = 0; first < count; first += spare) {
            // Whatever follows the row gets a rank too, which the next row overwrites.
            Four low;
            Four high;
            __builtin_memcpy(&low, columns + first, sizeof low);
            __builtin_memcpy(&high, columns + first + 4, sizeof high);
            Four below[2] = {};
            for (Index k = 0; k < count; ++k) {
                below[0] -= low > columns[k];
                below[1] -= high > columns[k];
            }
            __builtin_memcpy(ranks + first, below, sizeof below);
        }
        return;
    }
    std::vector<std::uint64_t> keys(count);
    for (Index k = 0; k < count; ++k) {
        keys[k] = static_cast<std::uint64_t>(columns[k]) << 32 | k;
    }
    std::sort(keys.begin(), keys.end());
    for (Index k = 0; k < count; ++k) {
        ranks[static_cast<std::uint32_t>(keys[k])] = static_cast<Column>(k);
    }
}

Permutation::Permutation(Array<Column> order) : old_of(std::move(order)), new_of(old_of.size())
{
    for_rows(old_of.size(), old_of.size(), [&](Index i) { new_of[old_of[i]] = static_cast<Column>(i); });
}

template <class T>
void pick(const T* x, const Array<Column>& positions, T* y)
{
    for_rows(positions.size(), positions.size(), [&](Index i) { y[i] = x[positions[i]]; });
}

template <class T>
Csr<T> permuted(const Csr<T>& A, const Permutation& rows, const Permutation& cols)
{
    const Pattern source = pattern_of(A);
    Array<Index> lengths(A.rows + 1);
    for_rows(A.rows, A.nonzeros(), [&](Index i) { lengths[i + 1] = source.length(rows.old_index(i)); });
    Csr<T> B = with_lengths<T>(A.cols, std::move(lengths));
    Blocks(A.rows, A.nonzeros()).each(4, [&](Index /*block*/, Span span) {
        constexpr Index batch = 32;
        RowOrder order;
        Array<T> values;
        for (Index top = span.first; top < span.end; top += batch) {
            const Span own{top, std::min(top + batch, span.end)};
            const Index first = B.starts[own.first];
            const Index count = B.starts[own.end] - first;
            if (count > values.size()) {
                values = Array<T>(2 * count);
            }
            // Sorting each row as it comes would make the loads for the next one wait.
            Column* const columns = order.room_for(count);
            copy_rows(A, rows, own, columns, values.data());
            for (Index k = 0; k < count && !cols.is_identity(); ++k) {
                columns[k] = cols.new_of[columns[k]];
            }
            for (Index i = own.first; i < own.end; ++i) {
                __builtin_prefetch(B.columns.data() + B.starts[i], 1);
                __builtin_prefetch(B.values.data() + B.starts[i], 1);
                order.rank(B.starts[i] - first, B.starts[i + 1] - B.starts[i]);
            }
            const Column* ranks = order.ranks();
            for (Index i = own.first, k = 0; i < own.end; ++i) {
                Column* const sorted_columns = B.columns.data() + B.starts[i];
                T* const sorted_values = B.values.data() + B.starts[i];
                for (const Index end = B.starts[i + 1] - first; k < end; ++k) {
                    const Column rank = ranks[k];
                    sorted_columns[rank] = columns[k];
                    sorted_values[rank] = values[k];
                }
            }
        }
    });
    return B;
}

template <class T>
Csr<T> adjoint_of(const Csr<T>& A)
{
    Array<Index> lengths(A.cols + 1, 0);
    for (const Column j : A.columns) {
        ++lengths[j + 1];
    }
    Csr<T> B = with_lengths<T>(A.rows, std::move(lengths));
    Array<Index> next(B.starts.data(), B.rows);
    for (Index i = 0; i < A.rows; ++i) {
        for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            const Index to = next[A.columns[k]]++;
            B.columns[to] = static_cast<Column>(i);
            B.values[to] = conjugate(A.values[k]);
        }
    }
    return B;
}

MORSE_FOR_ALL_SCALARS(pick);
MORSE_FOR_ALL_SCALARS(permuted);
MORSE_FOR_ALL_SCALARS(adjoint_of);

} // namespace morse::sparse
