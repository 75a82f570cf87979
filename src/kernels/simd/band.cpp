// Band factorizations, and solves with their factors.
#include <bit>
#include <utility>

#include "kernels/band.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/band_cholesky.hpp"
#include "kernels/band_lu.hpp"
#include "kernels/band_ring.hpp"
#include "kernels/band_solve.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
constexpr int most_ring_packs = std::min<int>(lanes<T> > 1 ? 4 : 2, ceil_div(24, lanes<T>));
template <class T>
constexpr Index widest_ring = std::min(28, most_ring_packs<T>* lanes<T> - 1);

template <class T>
Index ring_height(Index below)
{
    return round_up(below + 1, lanes<T>);
}

template <class T, int Packs = 1>
Index any_ring_cholesky(const Band<T>& A, const Sides<T>& sides, T* memory)
{
    if constexpr (Packs < most_ring_packs<T>) {
        if (A.below >= Packs * lanes<T>) {
            return any_ring_cholesky<T, Packs + 1>(A, sides, memory);
        }
    }
    return ring_cholesky<T, Packs>(A, sides, memory);
}

template <class T, int Packs = 1>
Index any_ring_lu(const Band<T>& A, std::int32_t* ipiv, const Sides<T>& sides, T* memory)
{
    if constexpr (Packs < most_ring_packs<T>) {
        if (A.below >= Packs * lanes<T>) {
            return any_ring_lu<T, Packs + 1>(A, ipiv, sides, memory);
        }
    }
    return LuRing<T, Packs>::factor(A, ipiv, sides, memory);
}

/// The packs of x start at fixed rows and interchanges are blends, so each load matches one earlier store.
template <class T>
void eliminate_forward(const Band<const T>& LU, const std::int32_t* ipiv, T* x)
{
    constexpr Index side = lanes<T>;
    const Index n = LU.matrix.rows;
    const Index kl = LU.below;
    const Index ld = LU.matrix.col_stride;
    const T* column = LU.matrix.data;
    for (Index j = 0; j + 1 < n; ++j, column += ld) {
        const Index first = j & -side;
        const Index end = std::min(n, j + kl + 1);
        const Pack<T> u = splat(x[ipiv[j] - 1]);
        const Pack<T> top = splat(x[j]);
        const Vec<T> at_pivot = splat_index<T>(ipiv[j] - 1 - first);
        Vec<T> rows = lane_numbers<T>();
        const auto updated = [&](Index i, const auto& in_column, const auto& in_x) HWY_ATTR {
            const Pack<T> swapped = choose<T>(hn::Eq(rows, at_pivot), top, load(x + i, in_x));
            rows = hn::Add(rows, splat_index<T>(side));
            return mul_sub(load(column + i, in_column), u, swapped);
        };
        // Solved elements keep their values, even beside an infinity.
        const auto at_edge = [&](Index i, const auto& in_x) HWY_ATTR {
            const Pack<T> solved = choose<T>(first_lanes<T>(j - i), load(x + i, in_x), u);
            store(choose<T>(first_lanes<T>(j + 1 - i), solved, updated(i, Part<T>(j + 1 - i, end - i), in_x)),
                  x + i, in_x);
        };
        for (Index i = first; i < end; i += side) {
            __builtin_prefetch(column + 8 * (ld + 1) + i);
            if (i > first && i + side <= end) {
                store(updated(i, Whole{}, Whole{}), x + i);
            } else if (i + side <= n) {
                at_edge(i, Whole{});
            } else {
                at_edge(i, Part<T>(n - i));
            }
        }
    }
}

/// As eliminate_forward, for the transposed view.
template <class T>
void eliminate_backward(const Band<const T>& LU, const std::int32_t* ipiv, T* x)
{
    constexpr Index side = lanes<T>;
    const Index n = LU.matrix.rows;
    const Band<const T> L{LU.matrix.transposed(), LU.above, 0, false};
    const auto replace = [=](Index i, Pack<T> value) MORSE_INLINE_LAMBDA {
        T* const pack = x + (i & -side);
        const auto lane = hn::Eq(lane_numbers<T>(), splat_index<T>(i & (side - 1)));
        (i | (side - 1)) < n ? store(choose<T>(lane, value, load(pack)), pack) : store_first(value, x + i);
    };
    for (Index j = n - 2; j >= 0; --j) {
        const T* const column = L.matrix.data + j * L.matrix.col_stride;
        const Index end = std::min(n, j + L.below + 1);
        prefetch_column(L, j - 8);
        Pack<T> sums[2] = {zero<T>(), zero<T>()};
        for (Index i = (end - 1) & -side; i + side > j + 1; i -= side) {
            const bool is_inside = i > j && i + side <= end;
            const Pack<T> l = is_inside ? load(column + i) : load(column + i, Part<T>(j + 1 - i, end - i));
            const Pack<T> known = i + side <= n ? load(x + i) : load(x + i, Part<T>(n - i));
            const Pack<T> sum = L.matrix.conj ? mul_add<true>(known, l, sums[0]) : mul_add(known, l, sums[0]);
            sums[0] = sums[1];
            sums[1] = sum;
        }
        const Index p = ipiv[j] - 1;
        const Pack<T> result = splat(x[j] - sum_of_lanes(add(sums[0], sums[1])));
        replace(j, splat(x[p]));
        replace(p, result);
    }
}

template <class T>
void eliminate(const Band<const T>& LU, const std::int32_t* ipiv, T* x)
{
    LU.by_rows ? eliminate_backward(LU, ipiv, x) : eliminate_forward(LU, ipiv, x);
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(const BandKernels<T>*& kernels)
{
    static constexpr BandKernels<T> ours{widest_ring<T>,
                                         ring_height<T>,
                                         any_ring_cholesky<T>,
                                         any_ring_lu<T>,
                                         CholeskyWindow<T>::memory,
                                         CholeskyWindow<T>::factor,
                                         LuWindow<T>::memory,
                                         LuWindow<T>::factor,
                                         lanes<T>,
                                         SolveWindow<T>::memory,
                                         SolveWindow<T>::solve,
                                         eliminate<T>};
    kernels = &ours;
}

template void fill(const BandKernels<float>*&);
template void fill(const BandKernels<double>*&);
template void fill(const BandKernels<ComplexFloat>*&);
template void fill(const BandKernels<ComplexDouble>*&);

} // namespace morse::kernels::MORSE_TARGET
