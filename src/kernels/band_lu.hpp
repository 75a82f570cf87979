// The LU factorization of a band whose part in progress fits the cache.
#pragma once

#include <bit>
#include <utility>

#include "kernels/band_square.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

template <class T>
MORSE_INLINE Vec<T> splat_index(Index i)
{
    return hn::Set(Tag<T>(), static_cast<Real<T>>(i));
}

template <class T>
MORSE_INLINE Vec<T> lane_numbers()
{
    static constexpr Real<T> numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return hn::LoadU(Tag<T>(), numbers);
}

/// Right-looking. The packs of the copy run along rows, so that interchanges move whole vectors. It is a ring
/// of strips, each one pack of columns wide and a ring of rows. Only the panel is turned into columns.
template <class T>
class LuWindow {
public:
    static Index memory(Index kl, Index ku)
    {
        return (strips_for(kl, ku) * (height_for(kl) + 1) + height_for(kl) / side * width) * side;
    }

    static Index factor(const Band<T>& A, Index reach, std::int32_t* ipiv, const Sharing& sharing, T* memory)
    {
        return LuWindow(A, reach, ipiv, sharing, memory).run();
    }

private:
    static constexpr Index side = lanes<T>;
    static constexpr Index step = pack_reals<T>;
    static constexpr int width = std::max<int>(side, 8 / parts<T>); ///< Of a panel.
    static constexpr Index panel_strips = width / side;
    static constexpr int most_strips = is_complex<T> ? 2 : 3; ///< In a register tile.

    static Index height_for(Index kl) { return width + round_up(kl, width); }
    static Index strips_for(Index kl, Index ku) { return ceil_div(height_for(kl) + ku, side); }

    LuWindow(const Band<T>& A, Index reach, std::int32_t* ipiv, const Sharing& sharing, T* memory)
        : factors_(A), input_{A.matrix, A.below, A.above - A.below, false}, kl_(A.below), ipiv_(ipiv),
          sharing_(sharing), height_(height_for(kl_)), strips_(strips_for(kl_, input_.above)),
          ring_(reinterpret_cast<Real<T>*>(memory)), panel_(ring_ + strips_ * (height_ + 1) * step),
          reach_(reach)
    {
    }

    MORSE_INLINE Index run()
    {
        for (Index q = 0; q < strips_; ++q) {
            for (Index i = 0; i < height_; i += side) {
                admit(i, q, strip(q) + row(i));
            }
        }
        if (reach_ > 0) {
            admit_fill();
        }
        for (; j_ < std::min(input_.matrix.rows, input_.matrix.cols); j_ += width) {
            take_panel();
            switch (panel_strips == 1 ? height_ / side : 0) {
            case 2:
                factor_panel<2>();
                break;
            case 3:
                factor_panel<3>();
                break;
            default:
                factor_panel<0>();
            }
            share<&LuWindow::update>(sharing_, this);
            top_ = wrapped(top_ + width, height_);
            left_ = wrapped(left_ + panel_strips, strips_);
        }
        return info_;
    }

    // Rows, strips and columns count from the panel's corner.
    MORSE_INLINE Real<T>* strip(Index q) const
    {
        return ring_ + wrapped(left_ + q, strips_) * (height_ + 1) * step;
    }
    MORSE_INLINE Index row(Index i) const { return wrapped(top_ + i, height_) * step; }
    /// Row i of the panel's first column. The other columns follow a pack apart.
    MORSE_INLINE Real<T>* panel_row(Index i) const
    {
        return panel_ + (i & -side) * (step / side) * width + (i & (side - 1));
    }

    MORSE_INLINE void admit(Index i, Index q, Real<T>* square) const
    {
        const Index offset = q * side - i;
        offset + side + kl_ <= 0 || offset >= side + input_.above || j_ + i >= input_.matrix.rows ||
                j_ + q* side >= input_.matrix.cols
            ? clear_square<T>(square)
            : load_rows(input_, j_ + i, j_ + q * side, square);
    }

    HWY_NOINLINE void admit_fill() const
    {
        for (Index l = input_.above + 1; l < reach_; ++l) {
            for (Index i = 0; i < std::min(l - input_.above, input_.matrix.rows); ++i) {
                put(factors_.matrix(i, l), strip(l / side) + row(i) + l % side, side);
            }
        }
    }

    MORSE_INLINE void take_panel()
    {
        for (Index q = 0; q < panel_strips; ++q) {
            for (Index i = 0; i < height_; i += side) {
                transpose_square<T>(strip(q) + row(i), panel_row(i) + q * side * step);
            }
        }
    }

    /// The first of the largest among the rows from c of column c. A NaN may give any row.
    static MORSE_INLINE Index find_pivot(const Real<T>* column, Index c, Index packs)
    {
        const auto size = [&](Index v) HWY_ATTR {
            const Vec<T> all = magnitude(get<T>(column + v * width * step));
            return v < panel_strips ? hn::IfThenZeroElse(first_lanes<T>(c - v * side), all) : all;
        };
        Vec<T> largest = size(0);
        for (Index v = 1; v < packs; ++v) {
            largest = hn::Max(size(v), largest);
        }
        largest = hn::MaxOfLanes(Tag<T>(), largest);
        // The mispredicted end of a search would cost more than a few packs do.
        Index first = 0;
        for (Index v = packs - 1; v >= 0; --v) {
            const std::uint64_t found = bits_of<T>(hn::Eq(size(v), largest));
            first += (v * side + std::countr_zero(found) - first) & -static_cast<Index>(found != 0);
        }
        return first;
    }

    /// Returns what scales the column, after dividing it here if that cannot be the pivot's reciprocal.
    HWY_NOINLINE T scale_with_care(Index c, T pivot, Index end)
    {
        if (pivot == T(0)) {
            info_ =
                info_ == 0 && j_ + c < std::min(input_.matrix.rows, input_.matrix.cols) ? j_ + c + 1 : info_;
            return 1;
        }
        for (Index i = c; i < end; ++i) {
            Real<T>* const at = panel_row(i) + c * step;
            put(divide(element_at<T>(at, side), pivot), at, side);
        }
        return 1;
    }

    /// Interchanges are blends, since a vector load would wait for a scalar store. A column goes to the
    /// matrix before the later interchanges, as LAPACK's format asks. `Packs` is 0 for any height.
    template <int Packs>
    HWY_NOINLINE void factor_panel()
    {
        const Index packs = Packs > 0 ? Packs : height_ / side;
        const Index m = input_.matrix.rows - j_;
        const Index n = input_.matrix.cols - j_;
        const Index kl = kl_;
        const Index above = factors_.above;
        const Vec<T> stride = splat_index<T>(side);
        Real<T>* const panel = panel_;
        Index lowest = 0;
        for (Index c = 0; c < width; ++c) {
            Real<T>* const column = panel + c * step;
            const Index end = std::min(c + kl + 1, m);
            const Index p = std::max(c, std::min(find_pivot(column, c, packs), end - 1));
            Real<T>* const top_row = panel_row(c);
            Real<T>* const pivot_row = panel_row(p);
            const T pivot = element_at<T>(pivot_row + c * step, side);
            const Pack<T> scale =
                splat(has_safe_reciprocal(pivot) ? reciprocal(pivot) : scale_with_care(c, pivot, end));
            const Vec<T> at_top = splat_index<T>(c);
            const Vec<T> at_pivot = splat_index<T>(p);

            const Pack<T> displaced = splat_split<T>(top_row + c * step, side);
            T* const out = &factors_.matrix(j_, j_ + c);
            Vec<T> rows = lane_numbers<T>();
            for (Index v = 0; v < packs; ++v, rows = hn::Add(rows, stride)) {
                const Pack<T> x =
                    choose<T>(hn::Eq(rows, at_pivot), displaced, get<T>(column + v * width * step));
                const auto is_below = hn::Gt(rows, at_top);
                Pack<T> result = mul(v < panel_strips ? choose<T>(is_below, x, zero<T>()) : x, scale);
                set(column + v * width * step, result);
                if (v < panel_strips) {
                    result = choose<T>(is_below, result, choose<T>(hn::Eq(rows, at_top), splat(pivot), x));
                }
                if (c < n && v * side < end) {
                    store(result, out + v * side, Part<T>(c - above - v * side, end - v * side));
                }
            }
            for (Index l = c + 1; l < std::min<Index>(width, c + above + 1); ++l) {
                const Pack<T> u = splat_split<T>(pivot_row + l * step, side);
                const Pack<T> top = splat_split<T>(top_row + l * step, side);
                rows = lane_numbers<T>();
                for (Index v = 0; v < packs; ++v, rows = hn::Add(rows, stride)) {
                    Real<T>* const at = panel + (v * width + l) * step;
                    Pack<T> x = choose<T>(hn::Eq(rows, at_pivot), top, get<T>(at));
                    x = mul_sub(get<T>(column + v * width * step), u, x);
                    set(at, v < panel_strips ? choose<T>(hn::Eq(rows, at_top), u, x) : x);
                }
            }
            for (Index l = 0; l < c * parts<T>; ++l) {
                std::swap(top_row[l * side], pivot_row[l * side]);
            }
            pivot_rows_[c] = row(p);
            lowest = std::max(lowest, p);
            if (c < std::min(m, n)) {
                ipiv_[j_ + c] = static_cast<std::int32_t>(j_ + p + 1);
            }
        }
        reach_ = std::max(reach_, std::min(n, lowest + input_.above + 1) + j_);
    }

    /// Applies the panel to a piece's strips, which have the same places in the ring throughout, and admits
    /// their next rows.
    HWY_NOINLINE void update(Index piece, Index gap) const
    {
        const Index end = ceil_div(reach_ - j_, side);
        const Index stored = ceil_div(std::min(width + factors_.above, input_.matrix.cols - j_), side);
        const bool has_next = gap == 1 || wrapped(left_ + panel_strips, strips_) % gap == piece;
        ColumnPrefetch upcoming(factors_, j_ + strips_ * side + width, has_next ? width : 0,
                                (end - panel_strips) * kl_ * width / (gap * most_strips * tile_cols<T>));
        Real<T>* waiting[most_strips];
        int count = 0;
        for (Index slot = piece; slot < strips_; slot += gap) {
            const Index q = slot - left_ + (slot < left_ ? strips_ : 0);
            if (q >= panel_strips && q < end) {
                solve(strip(q));
                waiting[count++] = strip(q);
            }
            for (Index i = 0; q >= panel_strips && q < stored && i < width; i += side) {
                store_rows(strip(q) + row(i), factors_, j_ + i, j_ + q * side);
            }
            if (count == most_strips) {
                subtract<most_strips>(waiting, upcoming);
                count = 0;
            }
        }
        if (count > 0) {
            count > 1 ? subtract<2>(waiting, upcoming) : subtract<1>(waiting, upcoming);
        }
        for (Index slot = piece; slot < strips_; slot += gap) {
            renew(slot - left_ + (slot < left_ ? strips_ : 0));
        }
    }

    /// The panel's strips come round again on the right, where they start as zeros.
    MORSE_INLINE void renew(Index q) const
    {
        for (Index i = width; q < panel_strips && i < height_; i += side) {
            clear_square<T>(strip(q) + row(i));
        }
        for (Index i = 0; i < width; i += side) {
            admit(height_ + i, q < panel_strips ? q + strips_ : q, strip(q) + row(i));
        }
    }

    /// Makes the top of a strip into rows of U.
    HWY_NOINLINE void solve(Real<T>* rows) const
    {
        Real<T>* const top = rows + row(0);
        const Real<T>* const L = panel_;
        Pack<T> u[width];
        MORSE_UNROLL
        for (int c = 0; c < width; ++c) {
            u[c] = get<T>(rows + pivot_rows_[c]);
            set(rows + pivot_rows_[c], get<T>(top + c * step));
        }
        MORSE_UNROLL
        for (int c = 0; c < width; ++c) {
            MORSE_UNROLL
            for (int l = 0; l < c; ++l) {
                u[c] =
                    mul_sub(u[l], splat_split<T>(L + (c / side * width + l) * step + c % side, side), u[c]);
            }
            set(top + c * step, u[c]);
        }
    }

    template <int Strips>
    HWY_NOINLINE void subtract(Real<T>* const* which, ColumnPrefetch& prefetch) const
    {
        Real<T>* strips[Strips];
        MORSE_UNROLL
        for (int v = 0; v < Strips; ++v) {
            strips[v] = which[v];
        }
        ColumnPrefetch upcoming = prefetch;
        for (Index i = width; i < width + kl_; i += tile_cols<T>) {
            const Index first = row(i);
            RegisterTile<T, Strips, tile_cols<T>> tile;
            MORSE_UNROLL
            for (int r = 0; r < tile_cols<T>; ++r) {
                MORSE_UNROLL
                for (int v = 0; v < Strips; ++v) {
                    tile.at[r][v] = get<T>(strips[v] + first + r * step);
                }
            }
            const Real<T>* L = panel_row(i);
            const Index top = row(0);
#pragma GCC unroll 1
            for (Index at = top; at < top + width * step; at += step, L += step) {
                upcoming.step();
                Pack<T> u[Strips];
                MORSE_UNROLL
                for (int v = 0; v < Strips; ++v) {
                    u[v] = get<T>(strips[v] + at);
                }
                tile.template add_outer_product<false, true>(u, L, 1, side);
            }
            MORSE_UNROLL
            for (int r = 0; r < tile_cols<T>; ++r) {
                MORSE_UNROLL
                for (int v = 0; v < Strips; ++v) {
                    set(strips[v] + first + r * step, tile.at[r][v]);
                }
            }
        }
        prefetch = upcoming;
    }

    const Band<T> factors_;
    const Band<T> input_; ///< Without the room for fill-in, which holds nothing yet.
    const Index kl_;
    std::int32_t* const ipiv_;
    const Sharing sharing_;
    const Index height_;
    const Index strips_;
    Real<T>* const ring_;
    Real<T>* const panel_;
    Index j_ = 0;    ///< The panel's first column.
    Index top_ = 0;  ///< Where the ring has its first row,
    Index left_ = 0; ///< and its first strip.
    Index reach_;    ///< The columns from here on are zero in all pivot rows so far.
    Index info_ = 0;
    Index pivot_rows_[width] = {};
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
