// The steps of the bulge chase on a Hermitian band. They work on whole vectors: past the band's width, a
// reflection's vector is zero.
#include "kernels/band_chase.hpp"

#include "kernels/family.hpp"

#include "kernels/hermitian_reflection.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET::hermitian {
namespace {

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
constexpr ChaseKernels<T> chase_kernels{annihilate<T>, chase<T>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET::hermitian
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const ChaseKernels<float>& family()
{
    return hermitian::chase_kernels<float>;
}

template <>
const ChaseKernels<double>& family()
{
    return hermitian::chase_kernels<double>;
}

template <>
const ChaseKernels<ComplexFloat>& family()
{
    return hermitian::chase_kernels<ComplexFloat>;
}

template <>
const ChaseKernels<ComplexDouble>& family()
{
    return hermitian::chase_kernels<ComplexDouble>;
}

} // namespace morse::kernels::MORSE_TARGET
