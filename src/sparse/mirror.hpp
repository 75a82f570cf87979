// Half storage: a slice of a Hermitian matrix reads its lower diagonals where earlier slices keep their upper
// ones. Only values that are equal are shared, and their order stays, so a product keeps its bits.
#pragma once

#include "sparse/pieces.hpp"
#include "sparse/slice_writer.hpp"

namespace morse::sparse {

/// For one writer's slices. They point into it.
template <class T>
class Mirror {
public:
    Mirror(Slice<T>* slices, Span rows)
        : slices_(slices), first_row_(rows.first), borrowed_(rows.end - rows.first + 1024),
          zeros_(3 * slice_rows, 0)
    {
    }

    /// Drops the lower diagonals of the slice that `writer` has just written.
    void fold(Index top, SliceWriter& writer)
    {
        Slice<T>& slice = slices_[top / slice_rows];
        if (slice.kind != kernels::SliceKind::Diagonals) {
            return;
        }
        const auto* distances = static_cast<const Column*>(slice.index);
        const Index slots = slice.slots;
        const Index count = std::lower_bound(distances, distances + slots, 0) - distances;
        T* const values = const_cast<T*>(slice.values);
        std::copy_n(values, count * slice_rows, lower_.data());
        T* end = std::shift_left(values, values + slots * slice_rows, count * slice_rows);

        auto* own = static_cast<const Column**>(borrowed_.take(sizeof(Column*) + count * sizeof(Borrowed)));
        auto* borrowed = reinterpret_cast<Borrowed*>(own + 1);
        *own = distances + count;
        slice = {values, own, static_cast<Column>(count), static_cast<std::uint32_t>(slots - count),
                 kernels::SliceKind::Folded};
        for (Index k = 0; k < count; ++k) {
            const T* wanted = &lower_[k * slice_rows];
            if (!find(top, distances[k], wanted, borrowed[k])) {
                borrowed[k] = {end, end};
                end = std::transform(wanted, wanted + slice_rows, end, conjugate<T>);
            }
        }
        writer.give_back((values + slots * slice_rows - end) * Index{sizeof(T)});
    }

private:
    using Borrowed = kernels::BorrowedSlot<T>;

    /// The slot at this distance in the slice of a row, or else zeros.
    const T* slot_of(Index row, Column distance) const
    {
        const Slice<T>& slice = slices_[row / slice_rows];
        if (row >= first_row_ && slice.kind == kernels::SliceKind::Folded) {
            const Column* distances = *static_cast<const Column* const*>(slice.index);
            for (Index k = Index{slice.slots} - 1; k >= 0; --k) {
                if (distances[k] == distance) {
                    return slice.values + k * slice_rows;
                }
            }
        }
        return zeros_.data() + slice_rows;
    }

    bool find(Index top, Column distance, const T* wanted, Borrowed& found) const
    {
        const Index shift = distance & (slice_rows - 1);
        found = {slot_of(top + distance, -distance) + shift,
                 slot_of(top + distance + slice_rows - 1, -distance) + shift - slice_rows};
        bool is_equal = true;
        for (Index lane = 0; lane < slice_rows; ++lane) {
            is_equal &=
                conjugate((lane + shift < slice_rows ? found.head : found.tail)[lane]) == wanted[lane];
        }
        return is_equal;
    }

    Slice<T>* slices_;
    Index first_row_;
    Arena borrowed_;
    Array<T> zeros_;
    Array<T> lower_{SliceWriter::most_diagonals * slice_rows};
};

} // namespace morse::sparse
