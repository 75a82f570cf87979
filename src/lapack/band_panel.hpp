// Dense copies of blocks of a band, on which level 3 can work.
#pragma once

#include <utility>

#include "core/compact_view.hpp"
#include "core/settings.hpp"
#include "lapack/pivots.hpp"

namespace morse::lapack {

/// MORSE_TILE_SIZE sends narrow bands down the path of wide ones.
inline bool exceeds_forced_tile(Index diagonals)
{
    return settings().tile_size != 0 && diagonals > settings().tile_size;
}

/// A block that starts at (i, j) of a band, copied with the band's own orientation and zeros outside it.
template <class T>
class BandPanel {
public:
    BandPanel(const ConstBand<T>& A, Index i, Index j, Index rows, Index cols, T* memory)
        : dense{memory, rows, cols, A.by_rows ? cols : 1, A.by_rows ? 1 : rows, A.matrix.conj}, i_(i), j_(j)
    {
        std::fill_n(memory, rows * cols, T(0));
        for_each_run(A, [](const T* run, T* copy, Index count) { std::copy_n(run, count, copy); });
    }

    void copy_to(const Band<T>& A) const
    {
        for_each_run(A, [](T* run, const T* copy, Index count) { std::copy_n(copy, count, run); });
    }

    /// Takes the interchanges of later columns back from each column of a dense LU's multipliers. `ipiv` is
    /// the whole band's.
    void undo_interchanges(const Pivot* ipiv) const
    {
        for (Index c = dense.cols - 1; c > 0; --c) {
            for (Index l = 0; l < c; ++l) {
                std::swap(dense(c, l), dense(ipiv[j_ + c] - 1 - i_, l));
            }
        }
    }

    Matrix<T> top() const { return dense.row_range(0, dense.cols); }
    Matrix<T> rest() const { return dense.row_range(dense.cols, dense.rows - dense.cols); }

    const Matrix<T> dense;

private:
    template <class Element, class Visit>
    void for_each_run(const Band<Element>& A, const Visit& visit) const
    {
        const Band<Element> stored = A.by_rows ? A.transposed() : A;
        const Matrix<T> copy = A.by_rows ? dense.transposed() : dense;
        const auto [i, j] = A.by_rows ? std::pair{j_, i_} : std::pair{i_, j_};
        for (Index c = 0; c < copy.cols; ++c) {
            const Index first = std::max(i, j + c - stored.above);
            const Index end = std::min(i + copy.rows, j + c + stored.below + 1);
            if (first < end) {
                visit(&stored.matrix(first, j + c), &copy(first - i, c), end - first);
            }
        }
    }

    Index i_;
    Index j_;
};

} // namespace morse::lapack
