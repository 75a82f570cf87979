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

/// Whether the next row's first or last column is near row i's.
bool follows(const Pattern& A, Index i)
{
    constexpr Index near = 8;
    const auto is_near = [&](Index k, Index next) {
        return std::abs(A.columns[k] - A.columns[next]) <= near;
    };
    return is_near(A.starts[i], A.starts[i + 1]) || is_near(A.starts[i + 1] - 1, A.starts[i + 2] - 1);
}

/// Whether most of a row's couplings are far from it. One dense column does not make them so.
bool is_remote(const Pattern& A, Index i)
{
    const Index far = A.rows / 16;
    return 2 * (A.search(i, i + far) - A.search(i, i - far)) <= A.length(i);
}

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
    constexpr Index samples = 16;
    constexpr Index sample_rows = 64;
    if (A.rows < least_rows) {
        return false;
    }
    Index unlike = 0;
    Index remote = 0;
    for (Index sample = 0; sample < samples; ++sample) {
        const Index first = (A.rows - sample_rows) * (2 * sample + 1) / (2 * samples);
        for (Index i = first; i < first + sample_rows; ++i) {
            if (A.length(i) > 1 && A.length(i + 1) > 1) {
                unlike += follows(A, i) ? 0 : 1;
                remote += is_remote(A, i) ? 1 : 0;
            }
        }
    }
    return 3 * std::max(unlike, remote) > samples * sample_rows;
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
