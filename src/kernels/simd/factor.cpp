// The leaves of the recursive Cholesky and LU factorizations.
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/cholesky_leaf.hpp"
#include "kernels/lu_short_leaf.hpp"
#include "kernels/lu_tall_leaf.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

constexpr int short_packs = 4;

template <class T>
Index lu(const Matrix<T>& A, std::int32_t* ipiv)
{
    return TallPanel<T>(A, ipiv).factor();
}

template <class T, int Packs = 1>
HWY_NOINLINE bool short_lu(const Matrix<T>& A, std::int32_t* ipiv)
{
    if constexpr (Packs < short_packs) {
        if (A.rows > Packs * lanes<T>) {
            return short_lu<T, Packs + 1>(A, ipiv);
        }
    }
    ShortPanel<T, Packs> panel(A, ipiv);
    if (!panel.factor()) {
        return false;
    }
    panel.copy_to(A);
    return true;
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(FactorKernels<T>& kernels)
{
    kernels = {cholesky<T>, lu<T>, short_packs * lanes<T>, short_lu<T>};
}

template void fill(FactorKernels<float>&);
template void fill(FactorKernels<double>&);
template void fill(FactorKernels<ComplexFloat>&);
template void fill(FactorKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
