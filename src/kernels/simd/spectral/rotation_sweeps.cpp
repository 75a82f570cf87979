// Applies sweeps of rotations to a strip. The pivot stays in registers, so a rotation moves one column.
#include "kernels/rotation_sweeps.hpp"

#include "kernels/family.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <int Vectors, class R>
void apply_to_strip(const Sweep* sweep, const Sweep* end, const Rotation<R>* rotation, R* strip)
{
    constexpr Index height = Vectors * lanes<R>;
    for (; sweep != end; ++sweep) {
        R* home = strip + sweep->pivot * height;
        const Index step = sweep->step * height;
        Pack<R> pivot[Vectors];
        MORSE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            pivot[v] = load(home + v * lanes<R>);
        }
        for (const Rotation<R>* last = rotation + sweep->count; rotation != last; ++rotation, home += step) {
            const Pack<R> c = splat(rotation->c);
            const Pack<R> s = splat(rotation->s);
            MORSE_UNROLL
            for (int v = 0; v < Vectors; ++v) {
                const Pack<R> next = load(home + step + v * lanes<R>);
                store(mul_add(c, pivot[v], mul(s, next)), home + v * lanes<R>);
                pivot[v] = mul_sub(s, pivot[v], mul(c, next));
            }
        }
        MORSE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
            store(pivot[v], home + v * lanes<R>);
        }
    }
}

template <class R>
void apply_sweeps(const Sweep* sweeps, const Sweep* end, const Rotation<R>* rotations, R* strip,
                  Index vectors)
{
    static constexpr decltype(&apply_to_strip<1, R>) by_height[SweepKernels<R>::most_vectors] = {
        apply_to_strip<1, R>, apply_to_strip<2, R>, apply_to_strip<3, R>, apply_to_strip<4, R>};
    by_height[vectors - 1](sweeps, end, rotations, strip);
}

template <class R>
constexpr SweepKernels<R> sweep_kernels{lanes<R>, apply_sweeps<R>};

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <>
const SweepKernels<float>& family()
{
    return sweep_kernels<float>;
}

template <>
const SweepKernels<double>& family()
{
    return sweep_kernels<double>;
}

} // namespace morse::kernels::MORSE_TARGET
