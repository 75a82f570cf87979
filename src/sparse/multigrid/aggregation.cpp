#include "sparse/multigrid/aggregation.hpp"

namespace morse::sparse {
namespace {

/// A row whose diagonal is this many times its other entries needs no coarse level.
constexpr float dominant = 1.6F;

/// The couplings of one block's rows.
struct Graph {
    Pattern A;
    Span rows;
    /// At the positions of the entries: how much each opposes its diagonal.
    float* strengths;
    /// The diagonal's magnitude, which becomes that of the group which the row leads. 0 if it is dominant.
    float* masses;
};

template <class T>
void measure(const Csr<T>& A, double scale, const Graph& graph)
{
    const Index* starts = A.starts.data();
    const Column* columns = A.columns.data();
    const T* values = A.values.data();
    for (Index i = graph.rows.first; i < graph.rows.end; ++i) {
        Index diagonal = starts[i];
        Real<T> total = 0;
        for (Index k = starts[i]; k < starts[i + 1]; ++k) {
            diagonal += columns[k] < i ? 1 : 0;
            total += abs1(values[k]);
        }
        const Real<T> size = abs1(values[diagonal]);
        const double opposite = std::real(values[diagonal]) < 0 ? scale : -scale;
        for (Index k = starts[i]; k < starts[i + 1]; ++k) {
            graph.strengths[k] = static_cast<float>(opposite * std::real(values[k]));
        }
        graph.masses[i] = size >= dominant * (total - size) ? 0 : static_cast<float>(size * scale);
    }
}

/// Convection couples a row to the one upstream only, but either should choose the other.
void symmetrise(const Graph& graph)
{
    const Pattern& A = graph.A;
    for (Index i = graph.rows.first; i < graph.rows.end; ++i) {
        for (Index k = A.starts[i + 1] - 1; A.columns[k] > i; --k) {
            if (A.columns[k] >= graph.rows.end) {
                continue;
            }
            if (const Index mirror = A.find(A.columns[k], i); mirror >= 0) {
                graph.strengths[k] = graph.strengths[mirror] =
                    (graph.strengths[k] + graph.strengths[mirror]) / 2;
            }
        }
    }
}

/// Merges the groups of one block. A group is known by its first row, its leader.
class Pairing {
public:
    Pairing(const Graph& graph, Column* leader_of, Column* next_row)
        : graph_(graph), leader_of_(leader_of), next_row_(next_row),
          leaders_(graph.rows.end - graph.rows.first), couplings_(leaders_.size(), 0)
    {
        Index count = 0;
        for (Index i = graph.rows.first; i < graph.rows.end; ++i) {
            const bool takes_part = graph.masses[i] > 0;
            leader_of[i] = takes_part ? static_cast<Column>(i) : -1;
            next_row[i] = -1;
            leaders_[count] = static_cast<Column>(i);
            count += takes_part ? 1 : 0;
        }
        leaders_.truncate(count);
    }

    /// Each group takes at most one partner. A union's defect is the harmonic mean of the two masses over
    /// their coupling, and bounds the condition number that it leaves.
    template <bool SingleRows>
    void merge_pairs(float worst_defect)
    {
        Index count = 0;
        for (const Column leader : leaders_) {
            if (leader_of_[leader] != leader) {
                continue;
            }
            leaders_[count++] = leader;
            if (const Column partner = best_partner<SingleRows>(leader, 2 / worst_defect); partner >= 0) {
                absorb(leader, partner);
            }
        }
        leaders_.truncate(count);
    }

    Array<Column> leaders() && { return std::move(leaders_); }

private:
    static constexpr Index most_links = 256;

    /// Groups that have had their turn have leaders up to this one's, so only later ones are free.
    template <bool SingleRows>
    Column best_partner(Column leader, float least_merit)
    {
        const Pattern& A = graph_.A;
        const Span later{leader + 1, graph_.rows.end};
        Column groups[most_links];
        float links[most_links];
        Index count = 0;
        for (Column i = leader; i >= 0; i = SingleRows ? -1 : next_row_[i]) {
            const Index end = A.starts[i + 1];
            for (Index k = std::max(A.starts[i], end - (most_links - count)); k < end; ++k) {
                groups[count] = leader_of_[later.holds(A.columns[k]) ? A.columns[k] : leader];
                links[count] = graph_.strengths[k];
                count += groups[count] > leader ? 1 : 0;
            }
        }
        const Index first = graph_.rows.first;
        for (Index k = 0; !SingleRows && k < count; ++k) {
            couplings_[groups[k] - first] += links[k];
        }
        // Among near equals the first wins, which gives a grid regular aggregates.
        const float clearly = 1.25F;
        const float own = 1 / graph_.masses[leader];
        Column best = -1;
        for (Index k = 0; k < count; ++k) {
            const float coupling = SingleRows ? links[k] : std::exchange(couplings_[groups[k] - first], 0.0F);
            const float merit = coupling * (own + 1 / graph_.masses[groups[k]]);
            best = merit > least_merit ? groups[k] : best;
            least_merit = merit > least_merit ? clearly * merit : least_merit;
        }
        return best;
    }

    void absorb(Column leader, Column partner)
    {
        graph_.masses[leader] += graph_.masses[partner];
        Column last = partner;
        for (Column i = partner; i >= 0; i = next_row_[i]) {
            leader_of_[i] = leader;
            last = i;
        }
        next_row_[last] = std::exchange(next_row_[leader], partner);
    }

    Graph graph_;
    Column* leader_of_;
    Column* next_row_;
    Array<Column> leaders_;
    Array<float> couplings_; ///< Of the group in hand to each other one. Zero between turns.
};

Array<Column> leaders_of_block(const Graph& graph, bool hermitian, Aggregates& result)
{
    if (!hermitian) {
        symmetrise(graph);
    }
    // With k equal neighbours, any pair of rows has the defect k.
    const float neighbours = static_cast<float>(graph.A.nonzeros()) / static_cast<float>(graph.A.rows) - 1;
    const float worst_defect = std::max<float>(10, 1.2F * neighbours);
    Pairing pairing(graph, result.of_row.data(), result.next_row.data());
    pairing.merge_pairs<true>(worst_defect);
    pairing.merge_pairs<false>(worst_defect);
    pairing.merge_pairs<false>(worst_defect);
    return std::move(pairing).leaders();
}

void number(const std::vector<Array<Column>>& leaders, Aggregates& result)
{
    result.block_starts.push_back(0);
    for (const Array<Column>& block : leaders) {
        result.block_starts.push_back(result.count() + block.size());
    }
    result.first_rows = Array<Column>(result.count());
    result.blocks.each(0.3, [&](Index block, Span rows) {
        auto next = static_cast<Column>(result.block_starts[block]);
        std::copy(leaders[block].begin(), leaders[block].end(), result.first_rows.begin() + next);
        Column* of_row = result.of_row.data();
        for (Index i = rows.first; i < rows.end; ++i) {
            const Column leader = of_row[i];
            const Column earlier = of_row[leader < 0 ? i : leader];
            of_row[i] = leader == i ? next : earlier;
            next += leader == i ? 1 : 0;
        }
    });
}

/// The aggregates that a block's rows may reach.
Span reach_of(const Pattern& A, const Aggregates& aggregates, Index block)
{
    const Span rows = aggregates.blocks[block];
    Index lowest = rows.first;
    Index highest = rows.first;
    for (Index i = rows.first; i < rows.end; ++i) {
        lowest = std::min<Index>(lowest, A.columns[A.starts[i]]);
        highest = std::max<Index>(highest, A.columns[A.starts[i + 1] - 1]);
    }
    Span blocks{block, block + 1};
    while (aggregates.blocks[blocks.first].first > lowest) {
        --blocks.first;
    }
    while (aggregates.blocks[blocks.end - 1].end <= highest) {
        ++blocks.end;
    }
    return {aggregates.block_starts[blocks.first], aggregates.block_starts[blocks.end]};
}

template <class T>
struct CoarseRows {
    Array<Column> columns;
    Array<T> values;
};

template <class T>
CoarseRows<T> sum_rows(const Csr<T>& A, const Aggregates& aggregates, Index block, Index* lengths)
{
    const Span rows = aggregates.blocks[block];
    const Span reach = reach_of(pattern_of(A), aggregates, block);
    const Index most = A.starts[rows.end] - A.starts[rows.first];
    CoarseRows<T> result{Array<Column>(most), Array<T>(most)};
    // Slot 0 takes the columns that are in no aggregate.
    Array<Double<T>> sums(reach.end - reach.first + 1, 0);
    Array<Column> last_use(sums.size(), -1);
    const auto shift = static_cast<Column>(reach.first - 1);
    const Index* starts = A.starts.data();
    const Column* columns = A.columns.data();
    const T* values = A.values.data();
    const Column* of_row = aggregates.of_row.data();
    RowOrder order;
    Index filled = 0;
    for (Index row = aggregates.of_block(block).first; row < aggregates.of_block(block).end; ++row) {
        Index entries = 0;
        for (Column i = aggregates.first_rows[row]; i >= 0; i = aggregates.next_row[i]) {
            entries += starts[i + 1] - starts[i];
        }
        Column* slots = order.room_for(entries);
        Index count = 0;
        last_use[0] = static_cast<Column>(row);
        for (Column i = aggregates.first_rows[row]; i >= 0; i = aggregates.next_row[i]) {
            for (Index k = starts[i], end = starts[i + 1]; k < end; ++k) {
                const Column slot = std::max(of_row[columns[k]] - shift, 0);
                sums[slot] += values[k];
                slots[count] = slot;
                count += std::exchange(last_use[slot], static_cast<Column>(row)) != row ? 1 : 0;
            }
        }
        // A whole part of a singular matrix has become one unknown, which is then held fast.
        const T fine_diagonal =
            values[pattern_of(A).search(aggregates.first_rows[row], aggregates.first_rows[row])];
        if (abs1(sums[row - shift]) <= 64 * std::numeric_limits<Real<T>>::epsilon() * abs1(fine_diagonal)) {
            sums[row - shift] = fine_diagonal;
        }
        const Column* ranks = order.ranks(count);
        for (Index k = 0; k < count; ++k) {
            result.columns[filled + ranks[k]] = slots[k] + shift;
            result.values[filled + ranks[k]] = static_cast<T>(std::exchange(sums[slots[k]], 0));
        }
        lengths[row] = count;
        filled += count;
    }
    result.columns.truncate(filled);
    result.values.truncate(filled);
    return result;
}

} // namespace

template <class T>
Aggregates aggregate(const Csr<T>& A, bool hermitian, double scale)
{
    Aggregates result{
        Blocks(A.rows, A.nonzeros()), {}, Array<Column>(round_up(A.rows, 16)), {}, Array<Column>(A.rows)};
    std::fill(result.of_row.begin() + A.rows, result.of_row.end(), -1);
    Array<float> strengths(A.nonzeros());
    Array<float> masses(A.rows);
    std::vector<Array<Column>> leaders(result.blocks.count());
    result.blocks.each(3, [&](Index block, Span rows) {
        const Graph graph{pattern_of(A), rows, strengths.data(), masses.data()};
        measure(A, scale, graph);
        leaders[block] = leaders_of_block(graph, hermitian, result);
    });
    number(leaders, result);
    return result;
}

template <class T>
Csr<T> coarse_matrix(const Csr<T>& A, const Aggregates& aggregates)
{
    Array<Index> lengths(aggregates.count() + 1);
    std::vector<CoarseRows<T>> parts(aggregates.blocks.count());
    aggregates.blocks.each(2, [&](Index block, Span /*rows*/) {
        parts[block] = sum_rows(A, aggregates, block, lengths.data() + 1);
    });
    Csr<T> coarse = with_lengths<T>(aggregates.count(), std::move(lengths));
    aggregates.blocks.each(0.1, [&](Index block, Span /*rows*/) {
        const Index start = coarse.starts[aggregates.of_block(block).first];
        std::copy(parts[block].columns.begin(), parts[block].columns.end(), coarse.columns.begin() + start);
        std::copy(parts[block].values.begin(), parts[block].values.end(), coarse.values.begin() + start);
    });
    return coarse;
}

MORSE_FOR_ALL_SCALARS(aggregate);
MORSE_FOR_ALL_SCALARS(coarse_matrix);

} // namespace morse::sparse
