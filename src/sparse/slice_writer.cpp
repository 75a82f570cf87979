#include "sparse/slice_writer.hpp"

namespace morse::sparse {
namespace {

using kernels::SliceKind;

bool has_distances(const SliceRows& rows, Index lane, const Column* distances, Index count)
{
    if (rows.ends[lane] - rows.starts[lane] != count) {
        return false;
    }
    const Column* columns = rows.columns + rows.starts[lane];
    const auto row = static_cast<Column>(rows.first_row + lane);
    for (Index k = 0; k < count; ++k) {
        if (columns[k] - row != distances[k]) {
            return false;
        }
    }
    return true;
}

/// The same for every row, where each has `count` entries.
bool all_have_distances(const SliceRows& rows, const Column* distances, Index count)
{
    Index differences = 0;
    for (Index slot = 0; slot < count && differences == 0; ++slot) {
        const Index column = rows.first_row + distances[slot];
        MORSE_UNROLL
        for (Index lane = 0; lane < slice_rows; ++lane) {
            differences |= rows.columns[rows.starts[lane] + slot] - lane - column;
        }
    }
    return differences == 0;
}

/// Adds a row's distances to a rising list, unless that would grow past `most`.
bool merge_distances(const SliceRows& rows, Index lane, Column* distances, Index& count, Index most)
{
    Index slot = 0;
    for (Index k = rows.starts[lane]; k < rows.ends[lane]; ++k, ++slot) {
        const auto distance = static_cast<Column>(rows.columns[k] - (rows.first_row + lane));
        while (slot < count && distances[slot] < distance) {
            ++slot;
        }
        if (slot < count && distances[slot] == distance) {
            continue;
        }
        if (count == most) {
            return false;
        }
        Column moving = distance;
        for (Index later = slot; later < count; ++later) {
            std::swap(moving, distances[later]);
        }
        distances[count++] = moving;
    }
    return true;
}

} // namespace

void* Arena::take(Index bytes)
{
    if (bytes > left_) {
        left_ = std::max(bytes, next_size_);
        constexpr Index margin = slice_rows * sizeof(ComplexDouble);
        free_ = pieces_.emplace_back(left_ + 2 * margin).data() + margin;
        next_size_ = std::max<Index>(next_size_ / (pieces_.size() == 1 ? 2 : 1), 1024) * 5 / 4;
    }
    // What is taken next will be written too.
    constexpr Index ahead = 2048;
    for (Index line = 0; line < bytes; line += 64) {
        __builtin_prefetch(free_ + ahead + line, 1);
    }
    left_ -= bytes;
    return std::exchange(free_, free_ + bytes);
}

SliceWriter::SliceWriter(Index entries, Index value_bytes, Index cols)
    : values_((entries + entries / 8 + 64) * value_bytes), index_(entries / 4 + 256), cols_(cols)
{
}

bool SliceWriter::find_diagonals(const SliceRows& rows, Index most, Layout& layout)
{
    Column distances[most_diagonals];
    Index count = 0;
    for (Index lane = 0; lane < slice_rows; ++lane) {
        if (!has_distances(rows, lane, distances, count) &&
            !merge_distances(rows, lane, distances, count, most)) {
            return false;
        }
    }
    // Whole slots of x are loaded, padding included.
    if (rows.first_row + distances[0] < 0 || rows.first_row + distances[count - 1] + slice_rows > cols_) {
        return false;
    }
    if (!std::equal(distances, distances + count, distances_, distances_ + distance_count_)) {
        auto* kept = static_cast<Column*>(index_.take(count * sizeof(Column)));
        std::copy_n(distances, count, kept);
        distances_ = kept;
        distance_count_ = count;
    }
    layout = {SliceKind::Diagonals, layout.entries, count, count * slice_rows, distances_, 0};
    return true;
}

template <class Offset>
const void* SliceWriter::write_offsets(const SliceRows& rows, Index slots, Column origin)
{
    auto* offsets = static_cast<Offset*>(index_.take(slots * slice_rows * sizeof(Offset)));
    std::fill_n(offsets, slots * slice_rows, 0);
    for (Index lane = 0; lane < slice_rows; ++lane) {
        Offset* to = offsets + lane;
        for (Index k = rows.starts[lane]; k < rows.ends[lane]; ++k, to += slice_rows) {
            *to = static_cast<Offset>(rows.columns[k] - origin);
        }
    }
    return offsets;
}

const void* SliceWriter::write_rows(const SliceRows& rows, Index entries)
{
    auto* starts = static_cast<Column*>(index_.take((slice_rows + 1 + entries) * sizeof(Column)));
    Column* const columns = starts + slice_rows + 1;
    starts[0] = 0;
    for (Index lane = 0; lane < slice_rows; ++lane) {
        const Column* end = std::copy(rows.columns + rows.starts[lane], rows.columns + rows.ends[lane],
                                      columns + starts[lane]);
        starts[lane + 1] = static_cast<Column>(end - columns);
    }
    return starts;
}

SliceWriter::Layout SliceWriter::lay_out(const SliceRows& rows)
{
    Index entries = 0;
    Index longest = 0;
    for (Index lane = 0; lane < slice_rows; ++lane) {
        entries += rows.ends[lane] - rows.starts[lane];
        longest = std::max(longest, rows.ends[lane] - rows.starts[lane]);
    }
    Layout layout{SliceKind::Diagonals, entries, longest, longest * slice_rows, nullptr, 0};
    if (entries == 0) {
        return layout;
    }
    if (entries > std::numeric_limits<Column>::max()) {
        throw std::bad_alloc();
    }
    if (entries == layout.values && longest == distance_count_ &&
        all_have_distances(rows, distances_, longest)) {
        layout.index = distances_;
        return layout;
    }
    const Index most_slots = std::min<Index>(3 * entries / slice_rows + 3, (1 << 24) - 1);
    if (longest > most_slots) {
        return {SliceKind::Rows, entries, 0, entries, write_rows(rows, entries), 0};
    }
    if (find_diagonals(rows, std::min({longest + longest / 2 + 2, most_slots, most_diagonals}), layout)) {
        return layout;
    }
    Column lowest = std::numeric_limits<Column>::max();
    Column highest = 0;
    for (Index lane = 0; lane < slice_rows; ++lane) {
        if (rows.ends[lane] > rows.starts[lane]) {
            lowest = std::min(lowest, rows.columns[rows.starts[lane]]);
            highest = std::max(highest, rows.columns[rows.ends[lane] - 1]);
        }
    }
    if (highest - lowest <= std::numeric_limits<std::uint16_t>::max()) {
        layout.kind = SliceKind::Narrow;
        layout.origin = lowest;
        layout.index = write_offsets<std::uint16_t>(rows, longest, lowest);
    } else {
        layout.kind = SliceKind::Wide;
        layout.index = write_offsets<Column>(rows, longest, 0);
    }
    return layout;
}

} // namespace morse::sparse
