// The solve with Bunch and Kaufman's factors, for one vector's width of right-hand sides.
#pragma once

#include "kernels/indefinite.hpp"
#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// BlockInverse, in every lane.
template <class T>
class InversePack {
public:
    MORSE_INLINE explicit InversePack(const BlockInverse<T>& inverse)
        : boost_(hn::Set(Tag<T>(), inverse.boost)), scale_(splat(inverse.scale)),
          mirrored_scale_(splat(inverse.mirrored_scale)), first_ratio_(splat(inverse.first_ratio)),
          second_ratio_(splat(inverse.second_ratio))
    {
    }

    MORSE_INLINE Pack<T> times(Pack<T> x) const { return mul(mul_real(x, boost_), scale_); }
    MORSE_INLINE Pack<T> first_of(Pack<T> x, Pack<T> y) const
    {
        return mul(mul_real(mul_sub(x, second_ratio_, y), hn::Neg(boost_)), mirrored_scale_);
    }
    MORSE_INLINE Pack<T> second_of(Pack<T> x, Pack<T> y) const
    {
        return mul(mul_real(mul_sub(y, first_ratio_, x), hn::Neg(boost_)), scale_);
    }

private:
    Vec<T> boost_;
    Pack<T> scale_;
    Pack<T> mirrored_scale_;
    Pack<T> first_ratio_;
    Pack<T> second_ratio_;
};

/// A row of the right-hand sides is one pack, so an interchange costs next to nothing.
template <class T>
class SliverSolve {
public:
    MORSE_INLINE SliverSolve(const IndefiniteFactors<T>& factors, Real<T>* sliver)
        : F_(factors), A_(factors.A), sliver_(sliver)
    {
    }

    template <bool Pair>
    MORSE_INLINE void eliminate(const PivotBlock& at) const
    {
        swap(at);
        const Pack<T> x = get(at.first);
        const Pack<T> y = get(at.last);
        const InversePack<T> inverse(F_.inverse(at));
        for (Index i = at.beyond.first; i < at.beyond.end; ++i) {
            const Pack<T> rest = mul_sub(x, splat(A_(i, at.first)), get(i));
            set(i, Pair ? mul_sub(y, splat(A_(i, at.last)), rest) : rest);
        }
        if constexpr (Pair) {
            set(at.first, inverse.first_of(x, y));
            set(at.last, inverse.second_of(x, y));
        } else {
            set(at.first, inverse.times(x));
        }
    }

    template <bool Conjugate, int Order>
    MORSE_INLINE void substitute(const PivotBlock& at) const
    {
        constexpr int chains = 4 / Order;
        const Index columns[2] = {at.first, at.last};
        RegisterTile<T, chains, Order> sums;
        sums.clear();
        const auto add_row = [&](Index i, int chain) HWY_ATTR __attribute__((always_inline))
        {
            MORSE_UNROLL
            for (int k = 0; k < Order; ++k) {
                sums.at[k][chain] = mul_add<Conjugate>(get(i), splat(A_(i, columns[k])), sums.at[k][chain]);
            }
        };
        Index i = at.beyond.first;
        for (; i + chains <= at.beyond.end; i += chains) {
            MORSE_UNROLL
            for (int chain = 0; chain < chains; ++chain) {
                add_row(i + chain, chain);
            }
        }
        for (; i < at.beyond.end; ++i) {
            add_row(i, 0);
        }
        MORSE_UNROLL
        for (int k = 0; k < Order; ++k) {
            Pack<T> sum = sums.at[k][chains - 1];
            MORSE_UNROLL
            for (int chain = chains - 2; chain >= 0; --chain) {
                sum = add(sum, sums.at[k][chain]);
            }
            set(columns[k], sub(get(columns[k]), sum));
        }
        swap(at);
    }

private:
    MORSE_INLINE Pack<T> get(Index i) const
    {
        return load_split<T>(sliver_ + i * lanes<T> * parts<T>, lanes<T>);
    }
    MORSE_INLINE void set(Index i, Pack<T> x) const
    {
        store_split(x, sliver_ + i * lanes<T> * parts<T>, lanes<T>);
    }
    MORSE_INLINE void swap(const PivotBlock& at) const
    {
        const Pack<T> x = get(at.last);
        set(at.last, get(at.target));
        set(at.target, x);
    }

    const IndefiniteFactors<T>& F_;
    Matrix<const T> A_;
    Real<T>* sliver_;
};

template <class T>
void solve_sliver(const IndefiniteFactors<T>& factors, Real<T>* sliver)
{
    const SliverSolve<T> B(factors, sliver);
    for (Index step = 0; step < factors.A.rows;) {
        const PivotBlock at = factors.block_at(step);
        step += at.order();
        at.is_pair() ? B.template eliminate<true>(at) : B.template eliminate<false>(at);
    }
    for (Index end = factors.A.rows; end > 0;) {
        const PivotBlock at = factors.block_before(end);
        end -= at.order();
        if (is_complex<T> && factors.is_hermitian) {
            at.is_pair() ? B.template substitute<true, 2>(at) : B.template substitute<true, 1>(at);
        } else {
            at.is_pair() ? B.template substitute<false, 2>(at) : B.template substitute<false, 1>(at);
        }
    }
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
