#include "spectral/singular/bisection.hpp"

#include "core/scratch.hpp"
#include "kernels/bidiagonal.hpp"
#include "kernels/family.hpp"
#include "runtime/threads.hpp"

namespace morse::spectral {
namespace {

/// The recurrence may shrink by so many bits, and still hold every digit of its smaller term.
constexpr Index spare_bits = 700;

/// Finds the roots of the eigenvalues, which lie between `lowest` and 1. Returns them in rising order, within
/// `memory`, which has six arrays of `length`.
const double* find_roots(const kernels::SquaredBidiagonal& B, double lowest, double tolerance, double* memory,
                         Index length)
{
    const auto& kernel = kernels::family<kernels::BisectionKernels>();
    const kernels::Brackets brackets{memory, memory + length, memory + 2 * length, memory + 3 * length};
    double* const points = memory + 4 * length;
    double* const under = memory + 5 * length;
    const Index groups = length / kernel.group;
    const double round_time = 2 * static_cast<double>(B.n * groups);

    // An even grid serves all the values, and saves each the first halvings.
    const double spacing = 1 / static_cast<double>(length + 1);
    for (Index j = 0; j < length; ++j) {
        const double root = spacing * static_cast<double>(j + 1);
        points[j] = std::max(root * root, lowest);
    }
    runtime::parallel_for(groups, runtime::threads_for(round_time / 4), [&](Index g) {
        kernel.count(B, points + g * kernel.group, under + g * kernel.group);
    });
    for (Index i = 0, j = 0; i < length; ++i) {
        while (j < length && under[j] <= static_cast<double>(std::min(i, B.n - 1))) {
            ++j;
        }
        brackets.low[i] = j > 0 ? points[j - 1] : lowest;
        brackets.under_low[i] = j > 0 ? under[j - 1] : 0;
        brackets.high[i] = j < length ? points[j] : 1;
        brackets.under_high[i] = j < length ? under[j] : static_cast<double>(B.n);
    }
    runtime::parallel_for(groups, runtime::threads_for(10 * round_time),
                          [&](Index g) { kernel.narrow(B, brackets, g * kernel.group, tolerance); });
    return brackets.low;
}

} // namespace

template <class R>
bool find_values_by_bisection(Index n, R* d, const R* e, double least)
{
    // A sixteenth of a bound on the norm, which cannot overflow.
    double bound = 0;
    for (Index i = 0; i < n; ++i) {
        const double beside = std::max(i > 0 ? std::abs(e[i - 1]) : 0, i + 1 < n ? std::abs(e[i]) : 0);
        bound = std::max(bound, std::abs(double{d[i]}) / 16 + beside / 16);
    }
    if (least < bound * 0x1p-96 || bound < 0x1p-1000) {
        return false;
    }
    const Index length = round_up(n, kernels::family<kernels::BisectionKernels>().group);
    const Scratch<double> memory(8 * length);
    if (!memory) {
        return false;
    }
    const double scale = std::ldexp(1.0, -5 - std::ilogb(bound * 1.001));
    double* const d_squares = memory.data();
    double* const e_squares = d_squares + length;
    double least_product = 1;
    for (Index i = 0; i < n; ++i) {
        const double on = scale * d[i];
        const double beside = i + 1 < n ? scale * e[i] : 0;
        d_squares[i] = on * on;
        e_squares[i] = beside * beside;
        least_product = std::min(least_product, d_squares[i] * (i + 1 < n ? e_squares[i] : 1));
    }
    const Index safe_steps = std::max<Index>(spare_bits / (2 - std::ilogb(least_product)), 1);
    const double lowest = (scale * least) * (scale * least) / static_cast<double>(2 * n);
    const double* roots =
        find_roots({n, d_squares, e_squares, safe_steps}, lowest,
                   sizeof(R) == sizeof(double) ? 0x1p-52 : 0x1p-26, e_squares + length, length);
    const double unscale = 1 / scale;
    for (Index i = 0; i < n; ++i) {
        d[i] = static_cast<R>(roots[n - 1 - i] * unscale);
    }
    return true;
}

template bool find_values_by_bisection(Index, float*, const float*, double);
template bool find_values_by_bisection(Index, double*, const double*, double);

} // namespace morse::spectral
