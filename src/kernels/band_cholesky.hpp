// The Cholesky factorization of a band whose part in progress fits the cache.
#pragma once

#include <utility>

#include "kernels/band_square.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Left-looking, one square of columns at a time. The copy is a ring of strips: each is one pack of rows,
/// from where they enter the band to the diagonal.
template <class T>
class CholeskyWindow {
public:
    static Index memory(Index kd, int pieces)
    {
        return round_up(strips_for(kd), pieces) * strip_packs(kd) * side;
    }

    static Index factor(const Band<T>& A, const Sharing& sharing, T* memory)
    {
        return CholeskyWindow(A, sharing, memory).run();
    }

private:
    static constexpr Index side = lanes<T>;
    static constexpr int cols = tile_cols<T>;
    static constexpr int most_strips = cols * parts<T> > 2 ? 2 : 4; ///< In a register tile.
    static constexpr Index step = pack_reals<T>;

    static Index strips_for(Index kd) { return ceil_div(kd, side) + 1; }
    /// One is spare, which keeps the strips in different cache sets.
    static Index strip_packs(Index kd) { return strips_for(kd) * side + 1; }

    CholeskyWindow(const Band<T>& A, const Sharing& sharing, T* memory)
        : stored_(A.by_rows ? A.transposed() : A), by_rows_(A.by_rows), kd_(A.below), sharing_(sharing),
          strips_(strips_for(kd_)), slots_(round_up(strips_, sharing.most_pieces)),
          strip_reals_(strip_packs(kd_) * step), ring_(reinterpret_cast<Real<T>*>(memory))
    {
    }

    MORSE_INLINE Index run()
    {
        const Index n = stored_.matrix.rows;
        for (; j_ < n; j_ += side, top_ = wrapped(top_ + 1, slots_)) {
            admit(0);
            for (Index c = n - j_; c < side; ++c) {
                square(0)[c * step + c] = 1;
            }
            for (Index s = 0; s < side; s += cols) {
                if (!factor_diagonal(s)) {
                    return j_;
                }
            }
            release(0);
            share<&CholeskyWindow::solve_strips>(sharing_, this);
        }
        return n;
    }

    MORSE_INLINE void admit(Index q) const
    {
        by_rows_ ? load_rows(stored_, j_, j_ + q * side, square(q))
                 : load_square(stored_, j_ + q * side, j_, square(q));
    }

    MORSE_INLINE void release(Index q) const
    {
        by_rows_ ? store_rows(square(q), stored_, j_, j_ + q * side)
                 : store_square(square(q), stored_, j_ + q * side, j_);
    }

    /// A piece has the same places in the ring throughout.
    HWY_NOINLINE void solve_strips(Index piece, Index gap) const
    {
        const Index count = std::min(strips_, ceil_div(stored_.matrix.rows - j_, side));
        const Index first = gap == 1 ? 1 : 1 + (piece + slots_ - top_ - 1) % gap;
        ColumnPrefetch upcoming(stored_, j_ + (by_rows_ ? strips_ + 1 : 2) * side, side,
                                kd_ * strips_ / 4 * (side / cols) / gap);
        for (Index q = first; q < count; q += gap) {
            admit(q);
        }
        solve_from<most_strips>(first, gap, count, upcoming);
        for (Index q = first; q < count; q += gap) {
            release(q);
        }
    }

    template <int Packs>
    MORSE_INLINE void solve_from(Index q, Index gap, Index count, ColumnPrefetch& upcoming) const
    {
        for (; q + (Packs - 1) * gap < count; q += Packs * gap) {
            for (Index s = 0; s < side; s += cols) {
                solve<Packs>(q, gap, s, upcoming);
            }
        }
        if constexpr (Packs > 1) {
            solve_from<Packs / 2>(q, gap, count, upcoming);
        }
    }

    /// The current columns of the strip that is q below the diagonal. Earlier columns lie before them.
    MORSE_INLINE Real<T>* square(Index q) const
    {
        return ring_ + wrapped(top_ + q, slots_) * strip_reals_ + (strips_ - 1 - q) * side * step;
    }

    /// Loads the columns from s of strips that are `gap` apart, less the products of all earlier
    /// columns.
    template <int Packs>
    MORSE_INLINE void update(Index q, Index gap, Index s, Pack<T> (&tiles)[Packs][cols],
                             ColumnPrefetch& prefetch) const
    {
        const Real<T>* strip[Packs];
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            strip[v] = square(q + v * gap);
            MORSE_UNROLL
            for (int c = 0; c < cols; ++c) {
                tiles[v][c] = get<T>(strip[v] + (s + c) * step);
            }
        }
        const Real<T>* const row = square(0) + s;
        ColumnPrefetch upcoming = prefetch;
        Index k = std::max(-j_, std::max(q * side, s) - kd_);
        const auto subtract_until = [&]<int Active>(Count<Active>, Index end) MORSE_INLINE_LAMBDA {
            for (; k < end; ++k) {
                upcoming.step();
                Pack<T> column[Active];
                MORSE_UNROLL
                for (int v = 0; v < Active; ++v) {
                    column[v] = get<T>(strip[v] + k * step);
                }
                MORSE_UNROLL
                for (int c = 0; c < cols; ++c) {
                    const Pack<T> factor = splat_split<T>(row + k * step + c, side);
                    MORSE_UNROLL
                    for (int v = 0; v < Active; ++v) {
                        tiles[v][c] = mul_sub<true>(column[v], factor, tiles[v][c]);
                    }
                }
            }
        };
        // Each strip enters the band later than the one above it.
        [&]<int... V>(std::integer_sequence<int, V...>) MORSE_INLINE_LAMBDA
        {
            (subtract_until(Count<V + 1>{}, std::min(s, (q + (V + 1) * gap) * side - kd_)), ...);
        }
        (std::make_integer_sequence<int, Packs - 1>());
        subtract_until(Count<Packs>{}, s);
        prefetch = upcoming;
    }

    static MORSE_INLINE Pack<T> splat_lane(Pack<T> x, Index lane)
    {
        const hn::RebindToSigned<Tag<T>> integers;
        const auto from = hn::IndicesFromVec(Tag<T>(), hn::Set(integers, static_cast<int>(lane)));
        x.re = hn::TableLookupLanes(x.re, from);
        if constexpr (is_complex<T>) {
            x.im = hn::TableLookupLanes(x.im, from);
        }
        return x;
    }

    /// Updates use the columns before they are scaled, which keeps the square roots off the chain of pivots.
    HWY_NOINLINE bool factor_diagonal(Index s)
    {
        Real<T>* const diagonal = square(0);
        Pack<T> tile[1][cols];
        ColumnPrefetch idle(stored_, j_, 0, 1);
        update(0, 0, s, tile, idle);
        auto& x = tile[0];
        Real<T> pivot = hn::GetLane(splat_lane(x[0], s).re);
        MORSE_UNROLL
        for (int c = 0; c < cols; ++c) {
            if (!has_safe_reciprocal(pivot) || pivot < 0) [[unlikely]] {
                return false;
            }
            const Vec<T> inverse = hn::Set(Tag<T>(), 1 / pivot);
            const Real<T> root = std::sqrt(pivot);
            const Pack<T> below = choose<T>(first_lanes<T>(s + c + 1), zero<T>(), x[c]);
            MORSE_UNROLL
            for (int l = c + 1; l < cols; ++l) {
                const Pack<T> element = splat_lane(x[c], s + l);
                const Pack<T> multiplier = mul_real(element, inverse);
                if (l == c + 1) {
                    pivot = hn::GetLane(mul_sub<true>(element, multiplier, splat_lane(x[l], s + l)).re);
                }
                x[l] = mul_sub<true>(below, multiplier, x[l]);
            }
            scales_[s + c] = 1 / root;
            set(diagonal + (s + c) * step, choose<T>(only_lane<T>(s + c), splat(T(root)),
                                                     mul_real(below, hn::Set(Tag<T>(), scales_[s + c]))));
        }
        return true;
    }

    template <int Packs>
    HWY_NOINLINE void solve(Index q, Index gap, Index s, ColumnPrefetch& upcoming) const
    {
        Pack<T> tiles[Packs][cols];
        update(q, gap, s, tiles, upcoming);
        const Real<T>* const L = square(0) + s * step + s;
        Real<T>* strip[Packs];
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            strip[v] = square(q + v * gap) + s * step;
        }
        MORSE_UNROLL
        for (int c = 0; c < cols; ++c) {
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                tiles[v][c] = mul_real(tiles[v][c], hn::Set(Tag<T>(), scales_[s + c]));
            }
            MORSE_UNROLL
            for (int l = c + 1; l < cols; ++l) {
                const Pack<T> element = splat_split<T>(L + c * step + l, side);
                MORSE_UNROLL
                for (int v = 0; v < Packs; ++v) {
                    tiles[v][l] = mul_sub<true>(tiles[v][c], element, tiles[v][l]);
                }
            }
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                set(strip[v] + c * step, tiles[v][c]);
            }
        }
    }

    const Band<T> stored_;
    const bool by_rows_;
    const Index kd_;
    const Sharing sharing_;
    const Index strips_;
    const Index slots_; ///< Places for strips in the ring.
    const Index strip_reals_;
    Real<T>* const ring_;
    Index j_ = 0;   ///< The first of the current columns.
    Index top_ = 0; ///< Where the ring has the strip that meets the diagonal there.
    Real<T> scales_[side] = {};
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
