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
