#include "sparse/multigrid/aggregation.hpp"

namespace morse::sparse {
namespace {

/// A row whose diagonal is this many times its other entries needs no coarse level.
constexpr float dominant = 1.6F;

/// Neither aggregates nor sweeps follow a coupling from one block to another, so those must be few.
Blocks blocks_for(const Pattern& A)
{
    constexpr Index samples = 509;
    Blocks blocks(A.rows, A.nonzeros());
    for (; blocks.count() > 1; blocks.halve()) {
        Index all = 0;
        Index inside = 0;
        for (Index sample = 0, block = 0; sample < samples; ++sample) {
            const Index i = A.rows * sample / samples;
            while (!blocks[block].holds(i)) {
                ++block;
            }
            all += A.length(i) - 1;
            inside += A.search(i, blocks[block].end) - A.search(i, blocks[block].first) - 1;
        }
        if (5 * inside >= 4 * all) {
            break;
        }
    }
    return blocks;
}

/// The couplings of one block's rows.
struct Graph {
    Pattern A;
    Span rows;
    /// At the positions of the entries: how much each opposes its diagonal.
    float* strengths;
    /// The diagonal's magnitude, or 0 if it is dominant.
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
/// Returns the rows' mean skew: how much of their couplings went one way.
float symmetrise(const Graph& graph)
{
    const Pattern& A = graph.A;
    double skew = 0;
    for (Index i = graph.rows.first; i < graph.rows.end; ++i) {
        float one_way = 0;
        for (Index k = A.starts[i + 1] - 1; A.columns[k] > i; --k) {
            if (A.columns[k] >= graph.rows.end) {
                continue;
            }
            const Index mirror = A.find(A.columns[k], i);
            const float other = mirror >= 0 ? graph.strengths[mirror] : 0;
            one_way += std::abs(graph.strengths[k] - other);
            graph.strengths[k] = graph.strengths[mirror >= 0 ? mirror : k] = (graph.strengths[k] + other) / 2;
        }
        skew += graph.masses[i] > 0 ? std::min(one_way, graph.masses[i]) / graph.masses[i] : 0;
    }
    return static_cast<float>(skew / static_cast<double>(graph.rows.end - graph.rows.first));
}

/// Merges the groups of one block.
///
/// A group's *defect* is its mass over the stiffness of its softest mode. The largest bounds the condition
/// number that smoothing and an exact coarse solve leave.
class Pairing {
public:
    /// The first pass pairs single rows.
    Pairing(const Graph& graph, float worst_defect, Column* next_row, Column* group_of)
        : graph_(graph), next_row_(next_row), group_of_(group_of),
          groups_(graph.rows.end - graph.rows.first + 1)
    {
        const Span rows = graph.rows;
        std::fill(group_of + rows.first, group_of + rows.end, -1);
        Column count = 0;
        for (auto i = static_cast<Column>(rows.first); i < rows.end; ++i) {
            if (group_of[i] < 0 && graph.masses[i] > 0) {
                groups_[count] = pair_of(i, worst_defect);
                group_of[i] = group_of[groups_[count].last_row] = count;
                ++count;
            }
        }
        groups_.truncate(count);
    }

    /// Each group of up to `largest` rows takes at most one partner.
    void merge_pairs(float worst_defect, float largest)
    {
        for (Column own = 0; own < groups_.size(); ++own) {
            if (groups_[own].size > 0 && groups_[own].size <= largest) {
                take_partner(own, worst_defect);
            }
        }
    }

    Index count() const { return groups_.size() - taken_; }

    /// Numbers the groups from 0, in each row's `group_of` too, and lists their first rows.
    Array<Column> finish()
    {
        Array<Column> first_rows(groups_.size() + 1);
        Column count = 0;
        for (Group& group : groups_) {
            first_rows[count] = group.first_row;
            group.last_row = count;
            count += group.size > 0 ? 1 : 0;
        }
        for (Index i = graph_.rows.first; i < graph_.rows.end; ++i) {
            group_of_[i] = group_of_[i] < 0 ? -1 : groups_[group_of_[i]].last_row;
        }
        first_rows.truncate(count);
        return first_rows;
    }

private:
    /// Among near equals the first wins, which gives a grid regular aggregates.
    static constexpr float clearly_better = 0.8F;
    static constexpr Index most_links = 256;

    struct Group {
        Column first_row;
        Column last_row;
        float size; ///< 0 once another group has taken it.
        float mass;
        float defect;
        /// The links to the group whose turn it is. Zero between turns.
        float coupling;
        float strongest_link;
    };

    Group pair_of(Column i, float limit)
    {
        const Pattern& A = graph_.A;
        const float* masses = graph_.masses;
        Column partner = i;
        float defect = 0;
        for (Index k = A.search(i, i) + 1; k < A.starts[i + 1] && A.columns[k] < graph_.rows.end; ++k) {
            const Column j = A.columns[k];
            const float mass = 2 * masses[i] * (masses[j] / (masses[i] + masses[j]));
            if (group_of_[j] < 0 && mass > 0 && mass < limit * graph_.strengths[k]) {
                partner = j;
                defect = mass / graph_.strengths[k];
                limit = clearly_better * defect;
            }
        }
        next_row_[i] = partner;
        next_row_[partner] = -1;
        const bool is_alone = partner == i;
        return {i, partner, is_alone ? 1.0F : 2.0F, masses[i] + (is_alone ? 0 : masses[partner]), defect,
                0, 0};
    }

    /// The two halves swing against each other on their coupling. The part of each that the coupling does not
    /// hold directly lags behind, which adds some of its own defect.
    static float defect_of_union(const Group& a, const Group& b)
    {
        constexpr float lag = 1.3F;
        const float links = b.coupling / b.strongest_link;
        const auto loose = [links](const Group& group) {
            return group.defect * std::max(0.0F, 1 - links / group.size);
        };
        return 2 * a.mass * (b.mass / (a.mass + b.mass)) / b.coupling + lag * (loose(a) + loose(b));
    }

    /// Groups that have had their turn come before this one, so only later ones are free.
    Index list_neighbours(Column own, Column* neighbours)
    {
        const Pattern& A = graph_.A;
        const Column first_row = groups_[own].first_row;
        const Span later{first_row + 1, graph_.rows.end};
        float links[most_links];
        Index count = 0;
        for (Column i = first_row; i >= 0; i = next_row_[i]) {
            const Index end = A.starts[i + 1];
            for (Index k = std::max(A.starts[i], end - (most_links - count)); k < end; ++k) {
                neighbours[count] = group_of_[later.holds(A.columns[k]) ? A.columns[k] : first_row];
                links[count] = graph_.strengths[k];
                count += neighbours[count] > own ? 1 : 0;
            }
        }
        Index distinct = 0;
        for (Index k = 0; k < count; ++k) {
            Group& other = groups_[neighbours[k]];
            neighbours[distinct] = neighbours[k];
            distinct += other.strongest_link == 0 ? 1 : 0;
            other.coupling += links[k];
            other.strongest_link =
                std::max(other.strongest_link, std::max(links[k], std::numeric_limits<float>::min()));
        }
        return distinct;
    }

    void take_partner(Column own, float limit)
    {
        Group& group = groups_[own];
        Column neighbours[most_links];
        const Index count = list_neighbours(own, neighbours);
        Column best = -1;
        for (Index k = 0; k < count; ++k) {
            Group& other = groups_[neighbours[k]];
            const float defect = other.coupling > 0 ? defect_of_union(group, other) : limit;
            best = defect < limit ? neighbours[k] : best;
            limit = defect < limit ? clearly_better * defect : limit;
            other.coupling = other.strongest_link = 0;
        }
        if (best < 0) {
            return;
        }
        Group& partner = groups_[best];
        for (Column i = partner.first_row; i >= 0; i = next_row_[i]) {
            group_of_[i] = own;
        }
        next_row_[std::exchange(group.last_row, partner.last_row)] = partner.first_row;
        group.size += std::exchange(partner.size, 0.0F);
        group.mass += partner.mass;
        ++taken_;
        group.defect = std::max({limit / clearly_better, group.defect, partner.defect});
    }

    Graph graph_;
    Column* next_row_;
    Column* group_of_;
    Array<Group> groups_;
    Index taken_ = 0;
};

Array<Column> first_rows_of_block(const Graph& graph, Aggregates& result)
{
    // With k equal neighbours, any pair of rows has the defect k. Wide stencils must also shrink faster.
    const float neighbours = static_cast<float>(graph.A.nonzeros()) / static_cast<float>(graph.A.rows) - 1;
    const float worst_defect = std::max(std::clamp<float>(2.6F * neighbours, 8, 17), 1.5F * neighbours);
    Pairing pairing(graph, worst_defect, result.next_row.data(), result.of_row.data());
    pairing.merge_pairs(worst_defect, 2);
    pairing.merge_pairs(worst_defect, 4);
    const auto rows = static_cast<float>(graph.rows.end - graph.rows.first);
    if (0.7F * std::min(neighbours, 6.0F) * static_cast<float>(pairing.count()) > rows) {
        // Worse aggregates do less harm than a level that is too large to visit twice.
        pairing.merge_pairs(1.5F * worst_defect, 2);
    }
    return pairing.finish();
}

void number(const std::vector<Array<Column>>& first_rows, Aggregates& result)
{
    result.block_starts.push_back(0);
    for (const Array<Column>& block : first_rows) {
        result.block_starts.push_back(result.count() + block.size());
    }
    result.first_rows = Array<Column>(result.count());
    result.blocks.each(0.3, [&](Index block, Span rows) {
        const auto first = static_cast<Column>(result.block_starts[block]);
        std::copy(first_rows[block].begin(), first_rows[block].end(), result.first_rows.begin() + first);
        for (Index i = rows.first; first > 0 && i < rows.end; ++i) {
            result.of_row[i] += result.of_row[i] < 0 ? 0 : first;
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
        order.rank(0, count);
        const Column* ranks = order.ranks();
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
        blocks_for(pattern_of(A)), {}, Array<Column>(round_up(A.rows, 16)), {}, Array<Column>(A.rows)};
    std::fill(result.of_row.begin() + A.rows, result.of_row.end(), -1);
    Array<float> strengths(A.nonzeros());
    Array<float> masses(A.rows);
    std::vector<Array<Column>> first_rows(result.blocks.count());
    std::vector<float> skews(first_rows.size());
    result.blocks.each(3, [&](Index block, Span rows) {
        const Graph graph{pattern_of(A), rows, strengths.data(), masses.data()};
        measure(A, scale, graph);
        skews[block] = hermitian ? 0 : symmetrise(graph);
        first_rows[block] = first_rows_of_block(graph, result);
    });
    for (const float skew : skews) {
        result.skew += skew / static_cast<float>(skews.size());
    }
    number(first_rows, result);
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
