// Applies a reflection, or a sequence of rotations, in one pass over a matrix.
#include "kernels/simd/fill.hpp"

#include "kernels/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Each column is updated right after its product with v, while it is still in cache.
template <int Columns, class T>
MORSE_INLINE void reflect_columns(T tau, const T* v, Index rows, T* C, Index ldc)
{
    // Packs go to the two sums in turn, which halves the chain of dependent additions.
    Pack<T> sums[Columns];
    Pack<T> other_sums[Columns];
    MORSE_UNROLL
    for (int j = 0; j < Columns; ++j) {
        sums[j] = other_sums[j] = zero<T>();
    }
    walk<T>(0, rows, [&](Index i, const auto& which) HWY_ATTR {
        const Pack<T> x = load(v + i, which);
        MORSE_UNROLL
        for (int j = 0; j < Columns; ++j) {
            const Pack<T> sum = mul_add<true>(load(C + i + j * ldc, which), x, sums[j]);
            sums[j] = other_sums[j];
            other_sums[j] = sum;
        }
    });
    MORSE_UNROLL
    for (int j = 0; j < Columns; ++j) {
        sums[j] = splat(tau * sum_of_lanes(add(sums[j], other_sums[j])));
    }
    walk_aligned(C, rows, [&](Index i, const auto& which) HWY_ATTR {
        const Pack<T> x = load(v + i, which);
        // All loads come first, since a partial store delays a load that overlaps its unused lanes.
        Pack<T> updated[Columns];
        MORSE_UNROLL
        for (int j = 0; j < Columns; ++j) {
            updated[j] = mul_sub(x, sums[j], load(C + i + j * ldc, which));
        }
        MORSE_UNROLL
        for (int j = 0; j < Columns; ++j) {
            store(updated[j], C + i + j * ldc, which);
        }
    });
}

template <class T>
void reflect(T tau, const T* v, const Matrix<T>& C)
{
    constexpr int group = is_complex<T> ? 2 : 4;
    Index j = 0;
    for (; j + group <= C.cols; j += group) {
        reflect_columns<group>(tau, v, C.rows, &C(0, j), C.col_stride);
    }
    for (; j < C.cols; ++j) {
        reflect_columns<1>(tau, v, C.rows, &C(0, j), C.col_stride);
    }
}

/// A strip of `Packs` packs from row i, of which the last has only `last_lanes`.
/// The pivot stays in registers, so each element is loaded and stored once.
template <int Packs, bool Travels, class R, class Lanes>
MORSE_INLINE void rotate_strip(const RotationSweep<R>& sweep, Index i, const Lanes& last_lanes)
{
    const auto each_pack = [&](const auto& step) HWY_ATTR {
        MORSE_UNROLL
        for (int p = 0; p < Packs - 1; ++p) {
            step(p, Whole{});
        }
        step(Packs - 1, last_lanes);
    };
    Pack<R> pivot[Packs];
    R* home = sweep.pivot + i;
    each_pack([&](int p, const auto& which) HWY_ATTR { pivot[p] = load(home + p * lanes<R>, which); });
    for (Index t = 0; t < sweep.lines.cols; ++t) {
        R* line = sweep.lines.data + i + t * sweep.lines.col_stride;
        const R cosine = sweep.c[t];
        const R sine = sweep.sign * sweep.s[t];
        const Pack<R> c = splat(cosine);
        const Pack<R> s = splat(sine);
        if (sine != 0 || cosine != 1) [[likely]] {
            each_pack([&](int p, const auto& which) HWY_ATTR {
                const Pack<R> x = load(line + p * lanes<R>, which);
                const Pack<R> new_pivot = mul_add(c, pivot[p], mul(s, x));
                const Pack<R> new_line = mul_sub(s, pivot[p], mul(c, x));
                store(Travels ? new_pivot : new_line, (Travels ? home : line) + p * lanes<R>, which);
                pivot[p] = Travels ? new_line : new_pivot;
            });
        } else if (Travels) {
            each_pack([&](int p, const auto& which) HWY_ATTR {
                store(pivot[p], home + p * lanes<R>, which);
                pivot[p] = load(line + p * lanes<R>, which);
            });
        }
        home = Travels ? line : home;
    }
    each_pack([&](int p, const auto& which) HWY_ATTR { store(pivot[p], home + p * lanes<R>, which); });
}

template <bool Travels, class R>
__attribute__((flatten)) void rotate_strips(const RotationSweep<R> sweep)
{
    const Index rows = sweep.lines.rows;
    Index i = 0;
    for (; i + 4 * lanes<R> <= rows; i += 4 * lanes<R>) {
        rotate_strip<4, Travels>(sweep, i, Whole{});
    }
    if (rows - i > 2 * lanes<R>) {
        rotate_strip<2, Travels>(sweep, i, Part<R>(lanes<R>));
        i += 2 * lanes<R>;
    }
    if (rows - i > lanes<R>) {
        rotate_strip<2, Travels>(sweep, i, Part<R>(rows - i - lanes<R>));
    } else if (rows > i) {
        rotate_strip<1, Travels>(sweep, i, Part<R>(rows - i));
    }
}

template <class R>
void rotate(const RotationSweep<R>& sweep)
{
    if (sweep.pivot_travels) {
        rotate_strips<true>(sweep);
    } else {
        rotate_strips<false>(sweep);
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(TransformKernels<T>& kernels)
{
    kernels = {reflect<T>, rotate<Real<T>>};
}

template void fill(TransformKernels<float>&);
template void fill(TransformKernels<double>&);
template void fill(TransformKernels<ComplexFloat>&);
template void fill(TransformKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
