// The LU factorization of a band whose part in progress fits the cache.
#pragma once

#include <bit>
#include <utility>

#include "kernels/band_elimination.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Right-looking. The packs of the copy run along rows, so that interchanges move whole vectors. It is a ring
/// of strips, each one pack of columns wide and a ring of rows. Only the panel is turned into columns.
template <class T>
class LuWindow {
public:
    static Index memory(Index kl, Index ku)
    {
        return (strips_for(kl, ku) * (height_for(kl) + 1) + height_for(kl) / side * width) * side;
    }

    static Index factor(const Band<T>& A, Index reach, std::int32_t* ipiv, const Matrix<T>& X,
                        const Sharing& sharing, T* memory)
    {
        return LuWindow(A, reach, ipiv, sharing, memory).run(X);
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

    MORSE_INLINE Index run(const Matrix<T>& X)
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
            factor_panel();
            share<&LuWindow::update>(sharing_, this);
            for (Index c = 0; c < X.cols; ++c) {
                eliminate_forward<T>(factors_, ipiv_, &X(0, c), {j_, j_ + width});
            }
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

    /// The first of the largest among the rows from c to `end` of column c. A NaN may give any of them.
    static MORSE_INLINE Index find_pivot(const Real<T>* column, Index c, Index end)
    {
        const Index top = c / side;
        const Index last = (end - 1) / side;
        const auto size = [&](Index v)
                              MORSE_INLINE_LAMBDA { return magnitude(get<T>(column + v * width * step)); };
        const Vec<T> at_top = hn::IfThenZeroElse(first_lanes<T>(c - top * side), size(top));
        Vec<T> largest = at_top;
        for (Index v = last; v > top; --v) {
            largest = hn::Max(size(v), largest);
        }
        largest = hn::MaxOfLanes(Tag<T>(), largest);
        // The mispredicted end of a search would cost more than a few packs do.
        Index first = c;
        std::uint64_t found = 0;
        for (Index v = last; v > top; --v) {
            found = found << side | bits_of<T>(hn::Eq(size(v), largest));
            if (((v - top) & (64 / side - 1)) == 0) {
                first = found != 0 ? v * side + std::countr_zero(found) : first;
                found = 0;
            }
        }
        found = found << side | bits_of<T>(hn::Eq(at_top, largest));
        first = found != 0 ? top * side + std::countr_zero(found) : first;
        return std::clamp(first, c, end - 1);
    }

    /// Returns what scales the column, after dividing it here if that cannot be the pivot's reciprocal.
    HWY_NOINLINE T scale_with_care(Index c, T pivot, Index end)
    {
        if (pivot == T(0)) {
            info_ = info_ == 0 ? j_ + c + 1 : info_;
            return 1;
        }
        for (Index i = c; i < end; ++i) {
            Real<T>* const at = panel_row(i) + c * step;
            put(divide(element_at<T>(at, side), pivot), at, side);
        }
        return 1;
    }

    HWY_NOINLINE void factor_panel()
    {
        const Index steps = std::min(input_.matrix.rows, input_.matrix.cols) - j_;
        for (Index c = 0; c < width; ++c) {
            const Index p = c < steps ? eliminate_in_panel(c) : c;
            pivot_rows_[c] = row(p);
            reach_ = std::clamp(j_ + p + input_.above + 1, reach_, input_.matrix.cols);
        }
    }

    /// Returns the pivot's row. The multipliers go to the matrix before the later interchanges, as LAPACK's
    /// format asks. Interchanges are blends, since a vector load would wait for a scalar store.
    MORSE_INLINE Index eliminate_in_panel(Index c)
    {
        constexpr Index down = width * step;
        const Index end = std::min(c + kl_ + 1, input_.matrix.rows - j_);
        const Index cols = std::min({Index{width}, c + factors_.above + 1, input_.matrix.cols - j_});
        const Index ld = factors_.matrix.col_stride;
        Real<T>* const panel = panel_;
        Real<T>* const column = panel + c * step;
        T* const out = &factors_.matrix(j_, j_ + c);
        const Index p = find_pivot(column, c, end);
        Real<T>* const top_row = panel_row(c);
        Real<T>* const pivot_row = panel_row(p);
        const T pivot = element_at<T>(pivot_row + c * step, side);
        const Pack<T> scale =
            splat(has_safe_reciprocal(pivot) ? reciprocal(pivot) : scale_with_care(c, pivot, end));
        out[c] = pivot;
        ipiv_[j_ + c] = static_cast<std::int32_t>(j_ + p + 1);

        alignas(64) Real<T> u[width * parts<T>];
        const auto at_pivot = hn::Eq(lane_numbers<T>(), splat_index<T>(p & (side - 1)));
        Real<T>* const pivot_packs = panel_row(p & -side);
        // The next pivot waits for these two columns, so theirs are blended on the way.
        const Pack<T> displaced = splat_split<T>(top_row + c * step, side);
        const Index next = std::min(c + 1, cols - 1);
        const Pack<T> next_displaced = splat_split<T>(top_row + next * step, side);
        const Pack<T> next_u = splat_split<T>(pivot_row + next * step, side);
        if (next > c) {
            store_first(next_u, out + c + ld);
        }
        for (Index l = c + 2; l < cols; ++l) {
            const T element = element_at<T>(pivot_row + l * step, side);
            set(pivot_packs + l * step, choose<T>(at_pivot, splat_split<T>(top_row + l * step, side),
                                                  get<T>(pivot_packs + l * step)));
            put(element, u + l, width);
            out[c + (l - c) * ld] = element;
        }
        const Index top = c / side;
        Real<T>* at = column + top * down;
        Vec<T> rows = hn::Add(lane_numbers<T>(), splat_index<T>(top * side));
        for (Index i = top * side; i < end;
             i += side, at += down, rows = hn::Add(rows, splat_index<T>(side))) {
            const auto here = hn::Eq(rows, splat_index<T>(p));
            const Pack<T> multipliers = mul(
                choose<T>(hn::Gt(rows, splat_index<T>(c)), choose<T>(here, displaced, get<T>(at)), zero<T>()),
                scale);
            if (next > c) {
                set(at + step,
                    mul_sub(multipliers, next_u, choose<T>(here, next_displaced, get<T>(at + step))));
            }
            set(at, multipliers);
            for (Index l = 2; l < cols - c; ++l) {
                set(at + l * step,
                    mul_sub(multipliers, splat_split<T>(u + c + l, width), get<T>(at + l * step)));
            }
            i > c&& i + side <= end ? store(multipliers, out + i)
                                    : store(multipliers, out + i, Part<T>(c + 1 - i, end - i));
        }
        for (Index l = 0; l < c * parts<T>; ++l) {
            std::swap(top_row[l * side], pivot_row[l * side]);
        }
        return p;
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
