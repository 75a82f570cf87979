#include "sparse/transform.hpp"

#include <vector>

#include "sparse/pieces.hpp"

namespace morse::sparse {

Index add_up_lengths(Array<Index>& starts)
{
    Index total = starts[0] = 0;
    for (Index& start : starts) {
        start = total += start;
    }
    return total;
}

const Column* RowOrder::ranks(Index count)
{
    const Column* columns = columns_.data();
    Column* ranks = ranks_.data();
    // Counting has no branch to mispredict.
    constexpr Index short_row = 64;
    if (count <= short_row) {
        using Four [[gnu::vector_size(16)]] = Column;
        for (Index first = 0; first < count; first += spare) {
            const auto key = [&](Index k) { return columns[std::min(first + k, count - 1)]; };
            const Four low = {key(0), key(1), key(2), key(3)};
            const Four high = {key(4), key(5), key(6), key(7)};
            Four below[2] = {};
            for (Index k = 0; k < count; ++k) {
                below[0] -= low > columns[k];
                below[1] -= high > columns[k];
            }
            __builtin_memcpy(ranks + first, below, sizeof below);
        }
        return ranks;
    }
    std::vector<std::uint64_t> keys(count);
    for (Index k = 0; k < count; ++k) {
        keys[k] = static_cast<std::uint64_t>(columns[k]) << 32 | k;
    }
    std::sort(keys.begin(), keys.end());
    for (Index k = 0; k < count; ++k) {
        ranks[static_cast<std::uint32_t>(keys[k])] = static_cast<Column>(k);
    }
    return ranks;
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
        // The rows lie anywhere. Each of these loads needs the one before, so each is asked for well ahead.
        constexpr Index ahead = 8;
        const auto row_at = [&](Index i) { return rows.old_index(std::min(i, span.end - 1)); };
        RowOrder order;
        for (Index i = span.first; i < span.end; ++i) {
            __builtin_prefetch(source.starts + row_at(i + 3 * ahead));
            const Index coming = row_at(i + 2 * ahead);
            for (const Index k : {source.starts[coming], source.starts[coming + 1]}) {
                __builtin_prefetch(source.columns + k);
                __builtin_prefetch(A.values.data() + k);
            }
            const Index start = source.starts[rows.old_index(i)];
            const Index length = B.starts[i + 1] - B.starts[i];
            Column* columns = order.room_for(length);
            for (Index k = 0; k < length; ++k) {
                columns[k] = static_cast<Column>(cols.new_index(source.columns[start + k]));
            }
            const Column* ranks = order.ranks(length);
            for (Index k = 0; k < length; ++k) {
                B.columns[B.starts[i] + ranks[k]] = columns[k];
                B.values[B.starts[i] + ranks[k]] = A.values[start + k];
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
