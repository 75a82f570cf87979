#include "sparse/ordering.hpp"

namespace morse::sparse {
namespace {

/// A set of rows, small enough for the cache.
class Marks {
public:
    explicit Marks(Index size) : words_(size / 64 + 1, 0) {}

    /// Adds i, and tells whether it is new.
    bool add(std::size_t i)
    {
        const std::uint64_t bit = std::uint64_t{1} << (i % 64);
        const std::uint64_t word = words_[i / 64];
        words_[i / 64] = word | bit;
        return (word & bit) == 0;
    }

private:
    Array<std::uint64_t> words_;
};

/// On a grid, this is a corner.
Index shortest_coupled_row(const Pattern& A)
{
    Index best = 0;
    Index shortest = A.rows + 1;
    for (Index i = 0; i < A.rows; ++i) {
        if (A.length(i) < shortest && A.length(i) > 1) {
            shortest = A.length(i);
            best = i;
        }
    }
    return best;
}

/// Searches the union of the patterns. Rows that are already `seen` are left out.
template <std::size_t Count>
Array<Column> search(const Pattern (&patterns)[Count], Marks& seen)
{
    constexpr Index ahead = 12;
    const Pattern& A = patterns[0];
    Array<Column> queue(A.rows + 1);
    Index end = 0;
    const auto meet = [&](Index i) {
        queue[end] = static_cast<Column>(i);
        end += seen.add(i) ? 1 : 0;
    };
    meet(shortest_coupled_row(A));
    for (Index head = 0, root = 0; head < end || root < A.rows;) {
        if (head == end) {
            meet(root++);
            continue;
        }
        __builtin_prefetch(A.starts + queue[std::min(head + 2 * ahead, end - 1)]);
        const Index coming = queue[std::min(head + ahead, end - 1)];
        __builtin_prefetch(A.columns + A.starts[coming]);
        __builtin_prefetch(A.columns + A.starts[coming + 1]);
        const Index i = queue[head++];
        for (const Pattern& pattern : patterns) {
            for (Index k = pattern.starts[i], last = pattern.starts[i + 1]; k < last; ++k) {
                meet(pattern.columns[k]);
            }
        }
    }
    queue.truncate(end);
    return queue;
}

} // namespace

bool is_scattered(const Pattern& A)
{
    constexpr Index least_rows = 30000;
    constexpr Index samples = 8;
    constexpr Index sample_entries = 4096;
    constexpr Index line = 8;
    constexpr Index table = Index{1} << 16;
    if (A.rows < least_rows || A.nonzeros() < samples * sample_entries) {
        return false;
    }
    Index lines = 0;
    for (Index sample = 0; sample < samples; ++sample) {
        Marks touched(table);
        const Column* columns =
            A.columns + (A.nonzeros() - sample_entries) * (2 * sample + 1) / (2 * samples);
        for (Index k = 0; k < sample_entries; ++k) {
            lines += touched.add(columns[k] / line % table) ? 1 : 0;
        }
    }
    return 10 * lines > 3 * samples * sample_entries;
}

Array<Column> breadth_first_order(const Pattern& A)
{
    Marks seen(A.rows);
    return search({A}, seen);
}

Array<Column> elimination_order(const Pattern& A, const Pattern& transposed)
{
    const Index long_row = 20 * (A.nonzeros() / A.rows + 2);
    Array<Column> order(A.rows);
    Index end = A.rows;
    Marks seen(A.rows);
    for (Index i = 0; i < A.rows; ++i) {
        if (A.length(i) + transposed.length(i) > long_row) {
            seen.add(i);
            order[--end] = static_cast<Column>(i);
        }
    }
    const Array<Column> found = search({A, transposed}, seen);
    std::reverse_copy(found.begin(), found.end(), order.begin());
    return order;
}

} // namespace morse::sparse
