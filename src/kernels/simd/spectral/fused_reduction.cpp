// The steps of the fused reduction to tridiagonal form.
#include "kernels/fused_reduction.hpp"

#include <bit>

#include "kernels/family.hpp"

#include "kernels/hermitian_reflection.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::hermitian {
namespace {

template <class T>
MORSE_INLINE Pack<T> reversed(Pack<T> x)
{
    x.re = hn::Reverse(Tag<T>(), x.re);
    if constexpr (is_complex<T>) {
        x.im = hn::Reverse(Tag<T>(), x.im);
    }
    return x;
}

/// The copy is in panels of one vector's width, which start with a whole square on the diagonal. A panel is
/// in groups of columns, and a group holds a pack of each of its columns in turn.
template <class T>
class Fused {
public:
    static constexpr int L = lanes<T>;
    static constexpr int group = std::min<int>(L, vector_registers / 8 / parts<T>);

    MORSE_INLINE Fused(const FusedReduction<T>& job, Index k, Index sharer)
        : A_(job.A), packs_(job.padded_order / L), dead_(job.padded_order - job.A.rows), column_(k + dead_),
          pieces_(job.pieces), piece_bits_(std::countr_zero(static_cast<unsigned>(pieces_))),
          vector_size_(job.vector_size(job.padded_order, pieces_)),
          piece_size_(job.piece_size(job.padded_order, pieces_)), memory_(job.memory),
          u_(vector(5 * sharer + column_ % 2)), v_(vector(5 * sharer + (column_ + 1) % 2)),
          w_(vector(5 * sharer + 2))
    {
    }

    /// The constructor's sharer is that piece.
    MORSE_INLINE Real<T> load_piece(Index piece) const
    {
        for (Index p = 0; p < packs_; ++p) {
            v_.set(p, zero<T>());
            w_.set(p, zero<T>());
        }
        for (Index p = piece; p < packs_; p += pieces_) {
            load_panel(p);
        }
        // Sizes have the order of their bits, in which Inf and NaN are largest.
        const hn::RebindToSigned<Tag<T>> integers;
        auto bits = hn::Zero(integers);
        const auto [reals, count] = reals_of(piece);
        for (Index p = 0; p < count; ++p) {
            bits = hn::Max(bits, hn::BitCast(integers, hn::Abs(reals[p].re)));
        }
        const auto largest = std::bit_cast<Real<T>>(hn::GetLane(hn::MaxOfLanes(integers, bits)));
        return std::isnan(largest) ? std::numeric_limits<Real<T>>::infinity() : largest;
    }

    MORSE_INLINE void scale_piece(Index piece, Real<T> root) const
    {
        const auto [reals, count] = reals_of(piece);
        for (Index p = 0; p < count; ++p) {
            reals.set(p, mul(mul(reals[p], splat(root)), splat(root)));
        }
    }

    /// w = tau y - (|tau|^2 v^H y / 2) v makes the reflection's effect A - v w^H - w v^H. This leaves the
    /// first term in w, and returns the multiple of v.
    MORSE_INLINE Real<T> sum_products(Index sums) const
    {
        const T tau = last_tau();
        Vec<T> along = hn::Zero(Tag<T>());
        const auto take = [&](Index p, Pack<T> y) HWY_ATTR {
            along = add_real_product(y, v_[p], along);
            w_.set(p, mul(y, splat(tau)));
        };
        for (Index p = column_ / L; sums == 1 && p < packs_; ++p) {
            take(p, product(column_ - 1, 0)[p]);
        }
        for (Index i = column_; sums > 1 && i < packs_ * L; i += 64 / sizeof(T)) {
            for (Index sharer = 0; sharer < sums; ++sharer) {
                __builtin_prefetch(product(column_ - 1, sharer).data + i, 0, 2);
            }
            __builtin_prefetch(shared_column(column_).data + i, 0, 2);
        }
        for (Index p = column_ / L; sums > 1 && p < packs_; ++p) {
            Pack<T> y[most_fused_pieces / 2];
            for (Index q = 0; q < sums / 2; ++q) {
                y[q] = add(product(column_ - 1, q)[p], product(column_ - 1, q + sums / 2)[p]);
            }
            for (Index half = sums / 4; half > 0; half /= 2) {
                for (Index q = 0; q < half; ++q) {
                    y[q] = add(y[q], y[q + half]);
                }
            }
            take(p, y[0]);
        }
        return total_of<T>(along) * (std::real(tau * conjugate(tau)) / -2);
    }

    /// Completes w with that multiple of v, and puts the updated column in u. Returns its sum of squares
    /// under the subdiagonal.
    MORSE_INLINE Real<T> update_column(Real<T> multiple, bool is_shared) const
    {
        const Index first = column_ / L;
        const Packs<T> a = is_shared ? shared_column(column_).from(first) : column_packs(column_);
        const Index stride = is_shared ? 1 : group;
        const Pack<T> w_k = splat(w_.element(column_) + multiple);
        Vec<T> squares = hn::Zero(Tag<T>());
        for (Index p = first; p < packs_; ++p) {
            const Pack<T> w = add(w_[p], mul_real(v_[p], hn::Set(Tag<T>(), multiple)));
            const Pack<T> x = mul_sub<true>(v_[p], w_k, sub(a[(p - first) * stride], w));
            w_.set(p, w);
            u_.set(p, x);
            const Pack<T> below = p > first + 1 ? x : without_first(column_ + 2 - p * L, x);
            squares = add_real_product(below, below, squares);
        }
        return total_of<T>(squares);
    }

    MORSE_INLINE T updated(Index below_diagonal) const { return u_.element(column_ + below_diagonal); }

    MORSE_INLINE void form_vector(const Reflection<T>& H, bool is_stored) const
    {
        last_tau() = H.tau;
        T* const a = &A_(0, column_ - dead_);
        for (Index p = (column_ + 1) / L; p < packs_; ++p) {
            const Index skipped = column_ + 2 - p * L;
            Pack<T> u = mul(u_[p], splat(H.scale));
            if (is_stored) {
                store_rows(u, a, p, skipped);
            }
            if (skipped > 0) {
                u = choose(only_lane<T>(skipped - 1), splat(T(1)), without_first(skipped, u));
            }
            u_.set(p, u);
        }
    }

    /// The sums of the pieces are added in a tree, whose lower levels are the sharer's.
    MORSE_INLINE void pass(Sharing sharing, Index sharer) const
    {
        const auto [pieces, sharers] = sharing;
        const Index first = (column_ + 1) / L;
        for (Index i = 0; i < pieces; i += sharers) {
            pass_piece(sharer + (is_forward() ? i : pieces - sharers - i), pieces);
        }
        for (Index half = pieces / 2; half >= sharers; half /= 2) {
            for (Index q = sharer; q < half; q += sharers) {
                const Packs<T> y = product(column_, q);
                const Packs<T> more = product(column_, q + half);
                for (Index p = first; p < packs_; ++p) {
                    y.set(p, add(y[p], more[p]));
                }
            }
        }
        if (sharers > 1 && (first & (sharers - 1)) == sharer) {
            const Packs<T> next = column_packs(column_ + 1);
            for (Index p = first; p < packs_; ++p) {
                shared_column(column_ + 1).set(p, next[(p - first) * group]);
            }
        }
    }

private:
    /// Each pass turns back, and so starts with what is still in cache.
    MORSE_INLINE bool is_forward() const { return column_ % 2 == 0; }

    MORSE_INLINE void pass_piece(Index piece, Index pieces) const
    {
        const Index first = (column_ + 1) / L;
        const Packs<T> y = product(column_, piece);
        for (Index p = first; p < packs_; ++p) {
            y.set(p, zero<T>());
        }
        const Index start = first + ((piece - first) & (pieces - 1));
        const Index count = (packs_ - start + pieces - 1) >> std::countr_zero(static_cast<unsigned>(pieces));
        for (Index i = 0; i < count; ++i) {
            const Index p = start + (is_forward() ? i : count - 1 - i) * pieces;
            const Packs<T> a = panel(p);
            Pack<T> sums[L / group];
            for (int g = 0; g < L / group; ++g) {
                const bool is_live = p * L + (g + 1) * group > column_ + 1;
                sums[g] = is_live ? pass_group(a.from(g * group * (packs_ - p)), p, g * group, y) : zero<T>();
            }
            if (p + 1 < packs_) {
                y.set(p, add(y[p], fold_all<L / group>(sums)));
            }
        }
    }

    // What others read has two places, which the columns take in turn.

    MORSE_INLINE Packs<T> vector(Index number) const { return {memory_ + number * vector_size_}; }
    MORSE_INLINE Packs<T> product(Index column, Index piece) const
    {
        return vector(5 * piece + 3 + (column & 1));
    }
    MORSE_INLINE Packs<T> shared_column(Index column) const { return vector(5 * pieces_ + (column & 1)); }
    MORSE_INLINE T& last_tau() const { return w_.data[packs_ * L]; }

    /// The packs of a piece's first panels.
    MORSE_INLINE Index packs_before(Index piece, Index panels) const
    {
        return L * (panels * (packs_ - piece) - pieces_ * (panels * (panels - 1) >> 1));
    }

    MORSE_INLINE Packs<T> panel(Index p) const
    {
        const Index piece = p & (pieces_ - 1);
        const Packs<T> first{vector(FusedReduction<T>::vector_count(pieces_)).data + piece * piece_size_};
        return first.from(packs_before(piece, p >> piece_bits_));
    }

    MORSE_INLINE std::pair<Packs<Real<T>>, Index> reals_of(Index piece) const
    {
        return {{panel(piece).reals(0)},
                parts<T> * packs_before(piece, (packs_ - piece + pieces_ - 1) >> piece_bits_)};
    }

    /// A column's pack on the diagonal. The later ones are `group` apart.
    MORSE_INLINE Packs<T> column_packs(Index j) const
    {
        const Index lane = j % L;
        return panel(j / L).from(lane / group * group * (packs_ - j / L) + lane % group);
    }

    /// Pack p of a column of A, but for its first `skipped` lanes.
    MORSE_INLINE Pack<T> load_rows(const T* a, Index p, Index skipped) const
    {
        const Index i = p * L - dead_;
        return A_.row_stride > 0 ? load(a + i, Part<T>(skipped, L))
                                 : reversed(load(a - i - (L - 1), Part<T>(L - skipped)));
    }

    MORSE_INLINE void store_rows(Pack<T> x, T* a, Index p, Index skipped) const
    {
        const Index i = p * L - dead_;
        A_.row_stride > 0 ? store(x, a + i, Part<T>(skipped, L))
                          : store(reversed(x), a - i - (L - 1), Part<T>(L - skipped));
    }

    void load_panel(Index p) const
    {
        Pack<T> lower[L];
        Pack<T> upper[L];
        for (int lane = 0; lane < L; ++lane) {
            const Index j = p * L + lane - dead_;
            const T* const a = &A_(0, std::max<Index>(j, 0));
            const Packs<T> column = column_packs(p * L + lane);
            upper[lane] = lower[lane] = load_rows(a, p, j < 0 ? L : lane);
            for (Index q = p + 1; q < packs_; ++q) {
                column.set((q - p) * group, load_rows(a, q, j < 0 ? L : 0));
            }
        }
        transpose_packs(upper);
        for (int lane = 0; lane < L; ++lane) {
            Pack<T> x = choose(first_lanes<T>(lane), conjugated(upper[lane]), lower[lane]);
            if constexpr (is_complex<T>) {
                x.im = hn::IfThenZeroElse(only_lane<T>(lane), x.im);
            }
            column_packs(p * L + lane).set(0, x);
        }
    }

    /// Updates a group of columns and adds their part of A u to y. Returns the parts of their rows, folded.
    MORSE_INLINE Pack<T> pass_group(Packs<T> a, Index first, int lane, Packs<T> y) const
    {
        Pack<T> v_j[group];
        Pack<T> w_j[group];
        Pack<T> u_j[group];
        Pack<T> dots[group];
        MORSE_UNROLL
        for (int c = 0; c < group; ++c) {
            v_j[c] = v_.broadcast(first, lane + c);
            w_j[c] = w_.broadcast(first, lane + c);
            u_j[c] = u_.broadcast(first, lane + c);
            dots[c] = zero<T>();
        }
        const auto update = [&](Index p, auto is_below) HWY_ATTR __attribute__((always_inline))
        {
            const Pack<T> v = v_[p];
            const Pack<T> w = w_[p];
            const Pack<T> u = u_[p];
            Pack<T> sum = y[p];
            MORSE_UNROLL
            for (int c = 0; c < group; ++c) {
                const Pack<T> x = mul_sub<true>(w, v_j[c], mul_sub<true>(v, w_j[c], a[c]));
                a.set(c, x);
                sum = mul_add(x, u_j[c], sum);
                if constexpr (is_below) {
                    dots[c] = mul_add<true>(u, x, dots[c]);
                }
            }
            y.set(p, sum);
            a = a.from(group);
        };
        update(first, std::false_type{});
        for (Index p = first + 1; p < packs_; ++p) {
            update(p, std::true_type{});
        }
        return fold_all<group>(dots);
    }

    Matrix<T> A_;
    Index packs_;
    Index dead_;
    Index column_;
    Index pieces_;
    int piece_bits_;
    Index vector_size_;
    Index piece_size_;
    T* memory_;
    Packs<T> u_; ///< The reflection of this column.
    Packs<T> v_; ///< That of the last.
    Packs<T> w_;
};

template <class T>
Real<T> load_piece(const FusedReduction<T>& job, Index piece)
{
    return Fused<T>(job, 0, piece).load_piece(piece);
}

template <class T>
void scale_piece(const FusedReduction<T>& job, Index piece, Real<T> root)
{
    Fused<T>(job, 0, piece).scale_piece(piece, root);
}

template <class T>
void step(const FusedReduction<T>& job, Index k, Index sums, Sharing sharing, Index sharer)
{
    const Fused<T> fused(job, k, sharer);
    const Real<T> squares = fused.update_column(k == 0 ? 0 : fused.sum_products(sums), sums > 1);
    if (sharer == 0) {
        job.d[k] = std::real(fused.updated(0));
    }
    if (k + 1 < job.A.rows) {
        const Reflection<T> H = reflection_of(fused.updated(1), squares);
        if (sharer == 0) {
            job.e[k] = H.beta;
            job.tau[k] = H.tau;
        }
        fused.form_vector(H, sharer == 0);
        fused.pass(sharing, sharer);
    }
}

template <class T>
constexpr FusedKernels<T> fused_kernels{lanes<T>, load_piece<T>, scale_piece<T>, step<T>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET::hermitian
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const FusedKernels<float>& family()
{
    return hermitian::fused_kernels<float>;
}

template <>
const FusedKernels<double>& family()
{
    return hermitian::fused_kernels<double>;
}

template <>
const FusedKernels<ComplexFloat>& family()
{
    return hermitian::fused_kernels<ComplexFloat>;
}

template <>
const FusedKernels<ComplexDouble>& family()
{
    return hermitian::fused_kernels<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
