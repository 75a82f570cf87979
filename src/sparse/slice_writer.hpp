// Puts rows into slices, choosing the cheapest form for each.
#pragma once

#include <vector>

#include "kernels/sparse_matrix.hpp"
#include "sparse/csr.hpp"

namespace morse::sparse {

using kernels::Slice;
using kernels::slice_rows;

/// The rows of one slice, or a part of each. Their values lie at the same positions as their columns.
struct SliceRows {
    const Column* columns;
    Index first_row;
    Index starts[slice_rows];
    Index ends[slice_rows];
};

/// Memory that is handed out in order, and never moves. A slot's length may be read on either side of it.
class Arena {
public:
    explicit Arena(Index expected_bytes) : next_size_(expected_bytes) {}
    void* take(Index bytes);
    /// The end of what was taken last.
    void give_back(Index bytes)
    {
        free_ -= bytes;
        left_ += bytes;
    }

private:
    std::vector<Array<std::byte>> pieces_;
    Index next_size_;
    std::byte* free_ = nullptr;
    Index left_ = 0;
};

/// Owns what its slices point to.
class SliceWriter {
public:
    static constexpr Index most_diagonals = 96;

    /// For about this many entries, of a matrix with `cols` columns.
    SliceWriter(Index entries, Index value_bytes, Index cols);

    /// value(lane, position) gives the entries.
    template <class T, class Value>
    Slice<T> write(const SliceRows& rows, const Value& value)
    {
        const Layout layout = lay_out(rows);
        auto* values = static_cast<T*>(values_.take(round_up(layout.values, slice_rows) * sizeof(T)));
        const Slice<T> slice{values, layout.index, layout.origin, static_cast<std::uint32_t>(layout.slots),
                             layout.kind};
        const bool packed = layout.kind == kernels::SliceKind::Rows;
        if (layout.values == layout.entries && !packed) {
            for (Index slot = 0; slot < layout.slots; ++slot, values += slice_rows) {
                MORSE_UNROLL
                for (Index lane = 0; lane < slice_rows; ++lane) {
                    values[lane] = value(lane, rows.starts[lane] + slot);
                }
            }
            return slice;
        }
        if (!packed) {
            std::fill_n(values, layout.values, T(0));
        }
        const auto* distances = static_cast<const Column*>(layout.index);
        for (Index lane = 0, count = 0; lane < slice_rows; ++lane) {
            const Index start = rows.starts[lane];
            const Index length = rows.ends[lane] - start;
            if (layout.kind == kernels::SliceKind::Diagonals && length != layout.slots) {
                for (Index k = start, slot = 0; k < start + length; ++slot) {
                    if (rows.columns[k] - (rows.first_row + lane) == distances[slot]) {
                        values[slot * slice_rows + lane] = value(lane, k++);
                    }
                }
                continue;
            }
            T* to = values + (packed ? count : lane);
            for (Index k = start; k < start + length; ++k, to += packed ? 1 : slice_rows) {
                *to = value(lane, k);
            }
            count += length;
        }
        return slice;
    }

    /// The end of the last slice's values.
    void give_back(Index bytes) { values_.give_back(bytes); }

private:
    struct Layout {
        kernels::SliceKind kind;
        Index entries;
        Index slots;
        Index values;
        const void* index;
        Column origin;
    };

    Layout lay_out(const SliceRows& rows);
    bool find_diagonals(const SliceRows& rows, Index most, Layout& layout);
    template <class Offset>
    const void* write_offsets(const SliceRows& rows, Index slots, Column origin);
    const void* write_rows(const SliceRows& rows, Index entries);

    Arena values_;
    Arena index_;
    Index cols_;
    /// Those of the last slice that had any. The next one is likely to share them.
    const Column* distances_ = nullptr;
    Index distance_count_ = 0;
};

} // namespace morse::sparse
