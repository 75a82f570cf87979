// The fused reduction to tridiagonal form, and the steps of the bulge chase.
#include "kernels/symmetric_reduction.hpp"

#include <bit>

#include "kernels/family.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
struct Reflection {
    T tau;
    T scale; ///< Of the vector, after its leading 1.
    Real<T> beta;
};

/// As larfg, from the sum of the other elements' squares. A column whose squares underflow is negligible.
template <class T>
MORSE_INLINE Reflection<T> reflection_of(T alpha, double squares)
{
    using R = Real<T>;
    constexpr double negligible = sizeof(R) == 4 ? 0x1p-100 : 0x1p-900;
    const double re = std::real(alpha);
    const double im = std::imag(alpha);
    const double total = is_complex<T> ? re * re + im * im + squares : re * re + squares;
    if (std::isless(total, negligible) || (squares == 0 && im == 0)) {
        return {0, 0, std::real(alpha)};
    }
    const double beta = -std::copysign(std::sqrt(total), re);
    const double head = re - beta;
    if constexpr (is_complex<T>) {
        const double inverse = 1 / (head * head + im * im);
        return {T(static_cast<R>(-head / beta), static_cast<R>(-im / beta)),
                T(static_cast<R>(head * inverse), static_cast<R>(-im * inverse)), static_cast<R>(beta)};
    } else {
        return {static_cast<R>(-head / beta), static_cast<R>(1 / head), static_cast<R>(beta)};
    }
}

/// sum + the real part of a conj(b).
template <class T>
MORSE_INLINE Vec<T> add_real_product(Pack<T> a, Pack<T> b, Vec<T> sum)
{
    // With one lane and the other order, GCC 12's loop vectoriser gives a wrong sum.
    sum = hn::MulAdd(a.re, b.re, sum);
    if constexpr (is_complex<T>) {
        sum = hn::MulAdd(a.im, b.im, sum);
    }
    return sum;
}

template <class T>
MORSE_INLINE Real<T> total_of(Vec<T> x)
{
    return sum_of_lanes<Real<T>>({x});
}

/// The sums of neighbouring lanes of a, and then of b.
template <class T>
MORSE_INLINE Pack<T> fold(Pack<T> a, [[maybe_unused]] Pack<T> b)
{
#if HWY_TARGET != HWY_SCALAR
    const Tag<T> tag;
    a.re = hn::ConcatEven(tag, b.re, a.re) + hn::ConcatOdd(tag, b.re, a.re);
    if constexpr (is_complex<T>) {
        a.im = hn::ConcatEven(tag, b.im, a.im) + hn::ConcatOdd(tag, b.im, a.im);
    }
#endif
    return a;
}

/// Folds so many packs into one. Lane i is the sum of pack i, once a square of them has been folded.
template <int Count, class T>
MORSE_INLINE Pack<T> fold_all(const Pack<T>* packs)
{
    if constexpr (Count == 1) {
        return packs[0];
    } else {
        return fold(fold_all<Count / 2>(packs), fold_all<Count / 2>(packs + Count / 2));
    }
}

template <class T>
MORSE_INLINE Pack<T> reversed(Pack<T> x)
{
    x.re = hn::Reverse(Tag<T>(), x.re);
    if constexpr (is_complex<T>) {
        x.im = hn::Reverse(Tag<T>(), x.im);
    }
    return x;
}

/// Packs as they are in registers, real parts first.
template <class T>
struct Packs {
    MORSE_INLINE Pack<T> operator[](Index p) const { return load_split<T>(reals(p), lanes<T>); }
    MORSE_INLINE void set(Index p, Pack<T> x) const { store_split(x, reals(p), lanes<T>); }
    MORSE_INLINE Packs from(Index p) const { return {data + p * lanes<T>}; }
    MORSE_INLINE Pack<T> broadcast(Index p, Index lane) const
    {
        return splat_split<T>(reals(p) + lane, lanes<T>);
    }

    MORSE_INLINE T element(Index i) const
    {
        const Real<T>* const re = reals(i / lanes<T>) + i % lanes<T>;
        if constexpr (is_complex<T>) {
            return {re[0], re[lanes<T>]};
        } else {
            return *re;
        }
    }

    MORSE_INLINE Real<T>* reals(Index p) const { return reinterpret_cast<Real<T>*>(data + p * lanes<T>); }

    T* data;
};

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

// The chase works on whole vectors. Past the band's width, a reflection's vector is zero.

#ifdef MORSE_SANITIZE
#define MORSE_UNROLL_CHASE
#else
#define MORSE_UNROLL_CHASE _Pragma("GCC unroll 4")
#endif

template <class T>
constexpr int chase_packs = widest_chase / lanes<T>;

template <class T>
T annihilate(T* column, Index b, T* v)
{
    Pack<T> x[chase_packs<T>];
    Vec<T> squares = hn::Zero(Tag<T>());
    MORSE_UNROLL_CHASE
    for (int p = 0; p < chase_packs<T>; ++p) {
        x[p] = choose(first_lanes<T>(b - p * lanes<T>), load(column + p * lanes<T>), zero<T>());
        x[p] = without_first(p == 0 ? 1 : 0, x[p]);
        squares = add_real_product(x[p], x[p], squares);
    }
    const Reflection<T> H = reflection_of(column[0], total_of<T>(squares));
    MORSE_UNROLL_CHASE
    for (int p = 0; p < chase_packs<T>; ++p) {
        const auto is_head = first_lanes<T>(p == 0 ? 1 : 0);
        store(choose(is_head, splat(T(1)), mul(x[p], splat(H.scale))), v + p * lanes<T>);
        store(choose(is_head, splat(T(H.beta)), zero<T>()), column + p * lanes<T>);
    }
    return H.tau;
}

/// A block of the band, as wide as a reflection.
template <class T>
class ChasedBlock {
public:
    static constexpr int L = lanes<T>;
    static constexpr int P = chase_packs<T>;

    MORSE_INLINE ChasedBlock(const ChasedBand<T>& band, Index i, Index j)
        : data_(&band(i, j)), stride_(band.col_stride), b_(band.b)
    {
    }

    /// H^H A H, on the diagonal. It leaves rubbish in the room above that.
    MORSE_INLINE void reflect_both_sides(const T* v, T tau) const
    {
        Pack<T> x[P];
        Pack<T> y[P];
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            x[p] = load(v + p * L);
            y[p] = zero<T>();
        }
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            multiply_panel(p, v, x, y);
        }
        Vec<T> along = hn::Zero(Tag<T>());
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            along = add_real_product(y[p], x[p], along);
        }
        const Vec<T> multiple =
            hn::Set(Tag<T>(), total_of<T>(along) * (std::real(tau * conjugate(tau)) / -2));
        alignas(64) Real<T> reals[widest_chase * parts<T>];
        const Packs<T> w{reinterpret_cast<T*>(reals)};
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            y[p] = choose(first_lanes<T>(b_ - p * L), mul_add(y[p], splat(tau), mul_real(x[p], multiple)),
                          zero<T>());
            w.set(p, y[p]);
        }
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            for (Index lane = 0, j = p * L; lane < L && j < b_; ++lane, ++j) {
                const Pack<T> v_j = splat(v[j]);
                const Pack<T> w_j = w.broadcast(p, lane);
                MORSE_UNROLL_CHASE
                for (int q = p; q < P; ++q) {
                    store(mul_sub<true>(y[q], v_j, mul_sub<true>(x[q], w_j, load(at(q, j)))), at(q, j));
                }
            }
        }
    }

    /// G^H B H, for the G that clears the first column of B H. G replaces H.
    MORSE_INLINE T reflect_and_clear(T* v, T tau) const
    {
        Pack<T> y[P];
        multiply(v, tau, y);
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            store(sub(load(at(p, 0)), y[p]), at(p, 0));
        }
        alignas(64) Real<T> reals[widest_chase * parts<T>];
        T* const next = reinterpret_cast<T*>(reals);
        const T next_tau = annihilate(data_, b_, next);
        Pack<T> u[P];
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            u[p] = load(next + p * L);
        }
        for (Index j = 1; j < b_; ++j) {
            Pack<T> x[P];
            Pack<T> dot = zero<T>();
            const Pack<T> v_j = splat(v[j]);
            MORSE_UNROLL_CHASE
            for (int p = 0; p < P; ++p) {
                x[p] = mul_sub<true>(y[p], v_j, load(at(p, j)));
                dot = mul_add<true>(x[p], u[p], dot);
            }
            const Pack<T> multiple = splat(conjugate(next_tau) * sum_of_lanes(dot));
            MORSE_UNROLL_CHASE
            for (int p = 0; p < P; ++p) {
                store(mul_sub(u[p], multiple, x[p]), at(p, j));
            }
        }
        std::copy_n(next, widest_chase, v);
        return next_tau;
    }

private:
    MORSE_INLINE T* at(int pack, Index j) const { return data_ + pack * L + j * stride_; }

    /// Adds to y what the columns of panel p, and their mirror images, give of A x.
    MORSE_INLINE void multiply_panel(int p, const T* v, const Pack<T> (&x)[P], Pack<T> (&y)[P]) const
    {
        Pack<T> dots[L];
        for (Index lane = 0, j = p * L; lane < L; ++lane, ++j) {
            dots[lane] = zero<T>();
            if (j >= b_) {
                continue;
            }
            const Pack<T> v_j = splat(v[j]);
            const Pack<T> head = load(at(p, j));
            y[p] = mul_add(without_first(lane, head), v_j, y[p]);
            Pack<T> dot = mul(x[p], conjugated(without_first(lane + 1, head)));
            MORSE_UNROLL_CHASE
            for (int q = p + 1; q < P; ++q) {
                const Pack<T> a = load(at(q, j));
                y[q] = mul_add(a, v_j, y[q]);
                dot = mul_add<true>(x[q], a, dot);
            }
            dots[lane] = dot;
        }
        y[p] = add(y[p], fold_all<L>(dots));
    }

    /// y = tau B v.
    MORSE_INLINE void multiply(const T* v, T tau, Pack<T> (&y)[P]) const
    {
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            y[p] = load(at(p, 0));
        }
        for (Index j = 1; j < b_; ++j) {
            MORSE_UNROLL_CHASE
            for (int p = 0; p < P; ++p) {
                y[p] = mul_add(load(at(p, j)), splat(v[j]), y[p]);
            }
        }
        MORSE_UNROLL_CHASE
        for (int p = 0; p < P; ++p) {
            y[p] = mul(y[p], splat(tau));
        }
    }

    T* data_;
    Index stride_;
    Index b_;
};

template <class T>
T chase(const ChasedBand<T>& band, Index j, T* v, T tau)
{
    ChasedBlock<T>(band, j, j).reflect_both_sides(v, tau);
    return ChasedBlock<T>(band, j + band.b, j).reflect_and_clear(v, tau);
}

template <class T>
constexpr SymmetricKernels<T> symmetric_kernels{lanes<T>, load_piece<T>, scale_piece<T>,
                                                step<T>,  annihilate<T>, chase<T>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const SymmetricKernels<float>& family()
{
    return symmetric_kernels<float>;
}

template <>
const SymmetricKernels<double>& family()
{
    return symmetric_kernels<double>;
}

template <>
const SymmetricKernels<ComplexFloat>& family()
{
    return symmetric_kernels<ComplexFloat>;
}

template <>
const SymmetricKernels<ComplexDouble>& family()
{
    return symmetric_kernels<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
