// The fused reduction to tridiagonal form, and the steps of the bulge chase.
#include "kernels/symmetric_reduction.hpp"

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
    if constexpr (is_complex<T>) {
        sum = hn::MulAdd(a.im, b.im, sum);
    }
    return hn::MulAdd(a.re, b.re, sum);
}

template <class T>
MORSE_INLINE Real<T> total_of(Vec<T> x)
{
    return sum_of_lanes<Real<T>>({x});
}

template <class T>
MORSE_INLINE Pack<T> without_first(Index count, Pack<T> x)
{
    return choose(first_lanes<T>(count), zero<T>(), x);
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

    MORSE_INLINE Fused(const FusedReduction<T>& job, Index k)
        : A_(job.A), packs_(job.padded_order / L), dead_(job.padded_order - job.A.rows),
          column_(k + dead_), copy_{job.copy}, u_{job.vectors + k % 2 * job.padded_order},
          v_{job.vectors + (k + 1) % 2 * job.padded_order}, w_{job.vectors + 2 * job.padded_order}
    {
    }

    MORSE_INLINE std::optional<ExactScale> load_matrix() const
    {
        for (Index p = 0; p < packs_; ++p) {
            load_panel(p);
            v_.set(p, zero<T>());
            w_.set(p, zero<T>());
        }
        const Index count = packs_ * (packs_ + 1) / 2 * L * parts<T>;
        const Packs<Real<T>> reals{copy_.reals(0)};
        // Sizes have the order of their bits, in which Inf and NaN are largest.
        const hn::RebindToSigned<Tag<T>> integers;
        auto bits = hn::Zero(integers);
        for (Index p = 0; p < count; ++p) {
            bits = hn::Max(bits, hn::BitCast(integers, hn::Abs(reals[p].re)));
        }
        const auto largest = std::bit_cast<Real<T>>(hn::GetLane(hn::MaxOfLanes(integers, bits)));
        if (!std::isfinite(largest)) {
            return std::nullopt;
        }
        const ExactScale scale(largest, reduction_exponent<T>);
        const Vec<T> root = hn::Set(Tag<T>(), static_cast<Real<T>>(scale.root()));
        for (Index p = 0; p < count; ++p) {
            reals.set(p, {reals[p].re * root * root});
        }
        return scale;
    }

    /// w = tau y - (|tau|^2 v^H y / 2) v makes the reflection's effect A - v w^H - w v^H.
    MORSE_INLINE Real<T> sum_products(T tau, Index pieces) const
    {
        Vec<T> along = hn::Zero(Tag<T>());
        for (Index p = column_ / L; p < packs_; ++p) {
            Pack<T> y = product(0)[p];
            for (Index piece = 1; piece < pieces; ++piece) {
                y = add(y, product(piece)[p]);
            }
            along = add_real_product(y, v_[p], along);
            w_.set(p, mul(y, splat(tau)));
        }
        return total_of<T>(along) * (std::real(tau * conjugate(tau)) / -2);
    }

    /// Completes w with that multiple of v, and puts the updated column in u. Returns its sum of squares
    /// under the subdiagonal.
    MORSE_INLINE Real<T> update_column(Real<T> multiple) const
    {
        const Index first = column_ / L;
        const Packs<T> a = column_packs(column_);
        const Pack<T> w_k = splat(w_.element(column_) + multiple);
        Vec<T> squares = hn::Zero(Tag<T>());
        for (Index p = first; p < packs_; ++p) {
            const Pack<T> w = add(w_[p], mul_real(v_[p], hn::Set(Tag<T>(), multiple)));
            const Pack<T> x = mul_sub<true>(v_[p], w_k, sub(a[(p - first) * group], w));
            w_.set(p, w);
            u_.set(p, x);
            const Pack<T> below = p > first + 1 ? x : without_first(column_ + 2 - p * L, x);
            squares = add_real_product(below, below, squares);
        }
        return total_of<T>(squares);
    }

    MORSE_INLINE T updated(Index below_diagonal) const { return u_.element(column_ + below_diagonal); }

    MORSE_INLINE void form_vector(T scale) const
    {
        T* const a = &A_(0, column_ - dead_);
        for (Index p = (column_ + 1) / L; p < packs_; ++p) {
            const Index skipped = column_ + 2 - p * L;
            Pack<T> u = mul(u_[p], splat(scale));
            store_rows(u, a, p, skipped);
            if (skipped > 0) {
                u = choose(only_lane<T>(skipped - 1), splat(T(1)), without_first(skipped, u));
            }
            u_.set(p, u);
        }
    }

    MORSE_INLINE void pass(Index piece, Index pieces) const
    {
        const Index first = (column_ + 1) / L;
        const Packs<T> y = product(piece);
        for (Index p = first; p < packs_; ++p) {
            y.set(p, zero<T>());
        }
        // Turning back at each pass starts with what is still in cache.
        const Index start = first + ((piece - first) & (pieces - 1));
        const Index count = (packs_ - start + pieces - 1) >> std::countr_zero(static_cast<unsigned>(pieces));
        for (Index i = 0; i < count; ++i) {
            const Index p = start + (column_ % 2 == 0 ? i : count - 1 - i) * pieces;
            Pack<T> sums[L / group];
            for (int g = 0; g < L / group; ++g) {
                sums[g] = p * L + (g + 1) * group > column_ + 1 ? pass_group(p, g * group, y) : zero<T>();
            }
            if (p + 1 < packs_) {
                y.set(p, add(y[p], fold_all<L / group>(sums)));
            }
        }
    }

private:
    MORSE_INLINE Packs<T> product(Index piece) const { return w_.from((piece + 1) * packs_); }

    /// A column's pack on the diagonal. The later ones are `group` apart.
    MORSE_INLINE Packs<T> column_packs(Index j) const
    {
        const Index p = j / L;
        const Index lane = j % L;
        return copy_.from(L * (p * packs_ - p * (p - 1) / 2) + lane / group * group * (packs_ - p) +
                          lane % group);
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
    MORSE_INLINE Pack<T> pass_group(Index panel, int lane, Packs<T> y) const
    {
        Pack<T> v_j[group];
        Pack<T> w_j[group];
        Pack<T> u_j[group];
        Pack<T> dots[group];
        MORSE_UNROLL
        for (int c = 0; c < group; ++c) {
            v_j[c] = v_.broadcast(panel, lane + c);
            w_j[c] = w_.broadcast(panel, lane + c);
            u_j[c] = u_.broadcast(panel, lane + c);
            dots[c] = zero<T>();
        }
        Packs<T> a = column_packs(panel * L + lane);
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
        update(panel, std::false_type{});
        for (Index p = panel + 1; p < packs_; ++p) {
            update(p, std::true_type{});
        }
        return fold_all<group>(dots);
    }

    Matrix<T> A_;
    Index packs_;
    Index dead_;
    Index column_;
    Packs<T> copy_;
    Packs<T> u_; ///< The reflection of this column.
    Packs<T> v_; ///< That of the last.
    Packs<T> w_;
};

template <class T>
std::optional<ExactScale> load_matrix(const FusedReduction<T>& job)
{
    return Fused<T>(job, 0).load_matrix();
}

template <class T>
void reflect(const FusedReduction<T>& job, Index k, Index pieces)
{
    const Fused<T> step(job, k);
    const Real<T> squares = step.update_column(k == 0 ? 0 : step.sum_products(job.tau[k - 1], pieces));
    job.d[k] = std::real(step.updated(0));
    if (k + 1 < job.A.rows) {
        const Reflection<T> H = reflection_of(step.updated(1), squares);
        job.e[k] = H.beta;
        job.tau[k] = H.tau;
        step.form_vector(H.scale);
    }
}

template <class T>
void pass(const FusedReduction<T>& job, Index k, Index piece, Index pieces)
{
    Fused<T>(job, k).pass(piece, pieces);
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
constexpr SymmetricKernels<T> symmetric_kernels{lanes<T>, load_matrix<T>, reflect<T>,
                                                pass<T>,  annihilate<T>,  chase<T>};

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
