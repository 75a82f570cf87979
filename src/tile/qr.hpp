// The tile QR factorization, right-looking. Its result is that of one Householder reflection per column.
#pragma once

#include "lapack/qr.hpp"
#include "tile/qr_slices.hpp"

namespace morse::tile {

namespace qr {

struct FactorPanel {
    static constexpr const char* name = "geqrt";

    template <class T>
    void operator()(const Matrix<T>& A, const Matrix<T>& tau, const Matrix<T>& work,
                    const Matrix<T>& packed) const
    {
        lapack::factor_panel(A, tau.data, work.data, packed.data);
    }
};

struct Update {
    static constexpr const char* name = "larfb";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& tau, const Matrix<const T>& packed,
                    const Matrix<T>& A) const
    {
        lapack::apply_packed<T>({V.col_range(0, tau.rows), tau.data}, lapack::Form::Adjoint, packed.data, A);
    }
};

/// Room for what the tasks hand to each other. The steps take turns with the tile columns of each.
template <class T>
struct Workspace {
    /// A band is a slice, so its height changes the rounding: it follows from the sizes alone.
    static Index band_for(Index rows, Index nb)
    {
        const Index least = settings().tile_size != 0 ? 1 : std::max<Index>(8, ceil_div(1024, nb));
        return std::max(least, ceil_div(rows, 128 * nb));
    }

    /// With no memory, it only counts `size`.
    Workspace(const TileMatrix<T>& A, Index threads, T* memory)
        : start(memory), slots(threads <= 4 ? 2 : 3),
          slices(SlicedStep<T>::slice_count(A) >= SlicedStep<T>::fewest_slices ? SlicedStep<T>::slice_count(A)
                                                                               : 0),
          blocks(blocks_for(A, threads)),
          head(take(slices > 0 ? lapack::packed_head_rows * A.nb() : 0, 1, 1, 1)),
          packed(take(lapack::packed_block_size<T>(A.rows(), A.nb()), 1, 1, slots)),
          stacks(take(A.nb(), A.nb(), slices + 1, slices > 0 ? slots : 0)),
          sums(take(A.nb(), A.nb(), slices + 1, slices > 0 ? slots : 0))
    {
    }

    T* start;
    Index size = 0;
    Index slots;
    Index slices;
    TileMatrix<T> blocks;
    TileMatrix<T> head;
    TileMatrix<T> packed;
    TileMatrix<T> stacks;
    TileMatrix<T> sums;

private:
    TileMatrix<T> take(Index mb, Index nb, Index mt, Index nt)
    {
        T* const data = start != nullptr ? start + size : nullptr;
        size += round_up(mb * mt * nb * nt, 16);
        return {column_major(data, mb * mt, nb * nt, mb * mt), std::max<Index>(mb, 1), nb, 1};
    }

    /// A Block for each slice in progress. Together they hold one of a stack, or of a panel left whole.
    TileMatrix<T> blocks_for(const TileMatrix<T>& A, Index threads)
    {
        if (slices == 0) {
            return take(Block<T>::size_for(A.rows(), A.nb()), 1, 1, 1);
        }
        const Index slice_rows = (A.band() + 1) * A.nb();
        const Index most_rows =
            std::max(slices + 1, (SlicedStep<T>::fewest_slices - 1) * A.band() + 2) * A.nb();
        const Index count = std::max(std::min(threads, slices), ceil_div(most_rows, slice_rows));
        return take(slice_work_size<T>(slice_rows, A.nb()), 1, count, 1);
    }
};

} // namespace qr

/// A = Q R. `tau` has a tile for each step.
template <class T>
void submit_geqrf(runtime::Executor& executor, const TileMatrix<T>& A, const TileMatrix<T>& tau,
                  const qr::Workspace<T>& work)
{
    using runtime::Priority;
    for (Index k = 0; k < tau.mt(); ++k) {
        const Rows active{k, A.mt()};
        const auto packed = work.packed(0, k % work.slots);
        const auto priority = [&](Index j) { return j == k + 1 ? Priority::Urgent : Priority::Normal; };
        Index j = k + 1;
        if (const qr::SlicedStep<T> step{executor, A, k, work.stacks, work.sums}; step.has_enough_slices()) {
            step.submit_panel(tau(k, 0), work.blocks);
            // The next panels cannot wait for a whole column, and a few columns are too few tasks.
            const Index end = A.mt() - k >= 8 * (A.nt() - k) ? A.nt() : std::min(k + 3, A.nt());
            for (; j < end; ++j) {
                step.submit_update(priority(j), j);
            }
            if (j < A.nt()) {
                step.submit_packing(work.head(0, 0), packed);
            }
        } else {
            executor.submit(Priority::Urgent, qr::FactorPanel{}, update(A(active, k)), overwrite(tau(k, 0)),
                            overwrite(work.blocks(Rows{0, work.blocks.mt()}, 0)), overwrite(packed));
        }
        for (; j < A.nt(); ++j) {
            executor.submit(priority(j), qr::Update{}, read(A(active, k)), read(tau(k, 0)), read(packed),
                            update(A(active, j)));
        }
    }
}

} // namespace morse::tile
