// Solves with Bunch and Kaufman's factors, one pivot block after another.
#pragma once

#include "kernels/indefinite.hpp"
#include "kernels/register_tile.hpp"
#include "kernels/run_access.hpp"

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

    template <bool IsPair>
    MORSE_INLINE void eliminate(const PivotBlock& at) const
    {
        swap(at);
        const Pack<T> x = get(at.first);
        const Pack<T> y = get(at.last);
        const InversePack<T> inverse(F_.inverse(at));
        for (Index i = at.beyond.first; i < at.beyond.end; ++i) {
            const Pack<T> rest = mul_sub(x, splat(A_(i, at.first)), get(i));
            set(i, IsPair ? mul_sub(y, splat(A_(i, at.last)), rest) : rest);
        }
        if constexpr (IsPair) {
            set(at.first, inverse.first_of(x, y));
            set(at.last, inverse.second_of(x, y));
        } else {
            set(at.first, inverse.times(x));
        }
    }

    template <int Order>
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
                sums.at[k][chain] = mul_add(get(i), splat(A_(i, columns[k])), sums.at[k][chain]);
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

    MORSE_INLINE void conjugate() const
    {
        for (Index i = 0; i < A_.rows; ++i) {
            set(i, conjugated(get(i)));
        }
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

/// Vectors run down the right-hand sides, which stay where they are.
template <class T>
class ColumnSolve {
public:
    MORSE_INLINE ColumnSolve(const IndefiniteFactors<T>& factors, const Matrix<T>& B)
        : F_(factors), A_(factors.A), B_(B)
    {
    }

    template <bool IsPair>
    MORSE_INLINE void eliminate(const PivotBlock& at) const
    {
        for (Index j = 0; j < B_.cols; ++j) {
            const Vector<T> b = B_.col(j);
            std::swap(b[at.last], b[at.target]);
            const T x = b[at.first];
            const T y = b[at.last];
            if (has_vectors(at)) {
                subtract_runs<IsPair>(at, x, y, b.data);
            } else {
                for (Index i = at.beyond.first; i < at.beyond.end; ++i) {
                    b[i] -= IsPair ? A_(i, at.first) * x + A_(i, at.last) * y : A_(i, at.first) * x;
                }
            }
        }
        F_.divide(at, B_);
    }

    template <int Order>
    MORSE_INLINE void substitute(const PivotBlock& at) const
    {
        for (Index j = 0; j < B_.cols; ++j) {
            const Vector<T> b = B_.col(j);
            T x = 0;
            T y = 0;
            if (has_vectors(at)) {
                sum_runs<Order>(at, b.data, x, y);
            } else {
                for (Index i = at.beyond.first; i < at.beyond.end; ++i) {
                    x += A_(i, at.first) * b[i];
                    y += A_(i, at.last) * b[i];
                }
            }
            b[at.first] -= x;
            if constexpr (Order == 2) {
                b[at.last] -= y;
            }
            std::swap(b[at.last], b[at.target]);
        }
    }

    MORSE_INLINE void conjugate() const
    {
        for (Index j = 0; j < B_.cols; ++j) {
            for (Index i = 0; i < B_.rows; ++i) {
                B_(i, j) = morse::conjugate(B_(i, j));
            }
        }
    }

private:
    /// A vector waits for the scalar stores that it spans, which a short column does not repay.
    MORSE_INLINE bool has_vectors(const PivotBlock& at) const
    {
        return at.beyond.size() >= 12 / parts<T> && A_.row_stride == 1 && B_.row_stride == 1;
    }

    template <bool IsPair>
    void subtract_runs(const PivotBlock& at, T x, T y, T* b) const
    {
        const T* first = &A_(at.beyond.first, at.first);
        const T* last = &A_(at.beyond.first, at.last);
        T* rest = b + at.beyond.first;
        const Factor<T> of_first(-x);
        const Factor<T> of_last(-y);
        for_each_run(at.beyond.size(), rest, [&]<int N>(Count<N>, Index i) MORSE_INLINE_LAMBDA {
            const Run<T, N> z = of_first.times_plus(Run<T, N>::load(first + i), Run<T, N>::load(rest + i));
            (IsPair ? of_last.times_plus(Run<T, N>::load(last + i), z) : z).store(rest + i);
        });
    }

    /// The products of the block's columns with b. The four real products of complex numbers are summed
    /// apart.
    template <int Order>
    void sum_runs(const PivotBlock& at, const T* b, T& x, T& y) const
    {
        const T* columns[2] = {&A_(0, at.first), &A_(0, at.last)};
        const Run<T> none = Run<T>::filled(0);
        Run<T> straight[2] = {none, none};
        Run<T> crossed[2] = {none, none};
        const auto add_run = [&](Index i, auto which) MORSE_INLINE_LAMBDA {
            const Run<T> known = load_run(b + i, which);
            MORSE_UNROLL
            for (int k = 0; k < Order; ++k) {
                const Run<T> l = load_run(columns[k] + i, which);
                straight[k] = fused(l, known, straight[k]);
                if constexpr (is_complex<T>) {
                    crossed[k] = fused(l, swapped(known), crossed[k]);
                }
            }
        };
        Index i = at.beyond.first;
        for (; i + width<T> <= at.beyond.end; i += width<T>) {
            add_run(i, Whole{});
        }
        if (i < at.beyond.end) {
            add_run(i, Some{leading_bits<T>(at.beyond.end - i)});
        }
        MORSE_UNROLL
        for (int k = 0; k < Order; ++k) {
            T sum = value_of(halved<1>(straight[k], Plus{}));
            if constexpr (is_complex<T>) {
                const T cross = value_of(halved<1>(crossed[k], Plus{}));
                sum = {sum.real() - sum.imag(), cross.real() + cross.imag()};
            }
            (k == 0 ? x : y) = sum;
        }
    }

    const IndefiniteFactors<T>& F_;
    Matrix<const T> A_;
    Matrix<T> B_;
};

template <class T, class Solve>
MORSE_INLINE void sweep(const IndefiniteFactors<T>& factors, const Solve& B)
{
    for (Index step = 0; step < factors.A.rows;) {
        const PivotBlock at = factors.block_at(step);
        step += at.order();
        at.is_pair() ? B.template eliminate<true>(at) : B.template eliminate<false>(at);
    }
    // The conjugate of the solution comes from the transpose of L, which spares a second set of loops.
    const bool conjugates = is_complex<T> && factors.is_hermitian;
    if (conjugates) {
        B.conjugate();
    }
    for (Index end = factors.A.rows; end > 0;) {
        const PivotBlock at = factors.block_before(end);
        end -= at.order();
        at.is_pair() ? B.template substitute<2>(at) : B.template substitute<1>(at);
    }
    if (conjugates) {
        B.conjugate();
    }
}

template <class T>
void solve_sliver(const IndefiniteFactors<T>& factors, Real<T>* sliver)
{
    sweep(factors, SliverSolve<T>(factors, sliver));
}

template <class T>
void solve_columns(const IndefiniteFactors<T>& factors, const Matrix<T>& B)
{
    sweep(factors, ColumnSolve<T>(factors, B));
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
