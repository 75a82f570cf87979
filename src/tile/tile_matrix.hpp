// A matrix cut into tiles, as the tile algorithms name it in their tasks.
#pragma once

#include <algorithm>

#include "runtime/executor.hpp"

namespace morse::tile {

/// Tile rows [first, end).
struct Rows {
    Index first;
    Index end;
};

/// Tiles lie where the caller's matrix has them. A band of `band` tile rows shares one handle in each tile
/// column, and one task updates all of it: few threads are better served by few, long tasks.
/// The band's height never changes the arithmetic.
template <class T>
class TileMatrix {
public:
    TileMatrix(const Matrix<T>& A, Index mb, Index nb, Index band) : A_(A), mb_(mb), nb_(nb), band_(band) {}

    Index rows() const { return A_.rows; }
    Index mt() const { return ceil_div(A_.rows, mb_); }
    Index nt() const { return ceil_div(A_.cols, nb_); }
    Index nb() const { return nb_; }
    Index band() const { return band_; }

    Index handle_count() const { return bands() * nt(); }

    /// Takes its handles from the front of `handles`, and returns the rest.
    runtime::Handle* attach(runtime::Handle* handles)
    {
        handles_ = handles;
        return std::fill_n(handles, handle_count(), runtime::Handle{});
    }

    runtime::Tiles<T> operator()(Rows rows, Index j) const
    {
        const Index top = rows.first * mb_;
        const Index left = j * nb_;
        const Index first_band = rows.first / band_;
        return {A_.block(top, left, std::min(rows.end * mb_, A_.rows) - top, std::min(nb_, A_.cols - left)),
                {handles_ + j * bands() + first_band, handles_ + j * bands() + ceil_div(rows.end, band_)}};
    }

    runtime::Tiles<T> operator()(Index i, Index j) const { return (*this)(Rows{i, i + 1}, j); }

    /// Calls visit(rows) for the part of each band from tile row `first` down.
    template <class Visit>
    void for_each_band(Index first, const Visit& visit) const
    {
        for (Index end = 0; first < mt(); first = end) {
            end = std::min(mt(), (first / band_ + 1) * band_);
            visit(Rows{first, end});
        }
    }

private:
    Index bands() const { return ceil_div(mt(), band_); }

    Matrix<T> A_;
    Index mb_;
    Index nb_;
    Index band_;
    runtime::Handle* handles_ = nullptr;
};

} // namespace morse::tile
