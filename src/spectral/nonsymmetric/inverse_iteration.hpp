// Further starts for an inverse iteration whose vector has a large residual.
#pragma once

#include <cstdint>

#include "blas/level1.hpp"
#include "blas/level2.hpp"

namespace morse::spectral::nonsymmetric {

/// For a real H and a complex value, the vector is x + i y. Otherwise it is x.
template <class T>
struct Eigenpair {
    Band<const T> H;
    std::complex<Real<T>> value;
    T* x;
    T* y;

    Index order() const { return H.matrix.rows; }
    bool has_two_parts() const { return !is_complex<T> && value.imag() != 0; }

    /// |H x - value x| / |x| in the 1-norm. `work` has room for a vector.
    Real<T> residual(T* work) const
    {
        const Vector<T> r{work, order(), 1};
        Real<T> error = 0;
        Real<T> size = 0;
        for (int part = 0; part < (has_two_parts() ? 2 : 1); ++part) {
            const Vector<const T> v{part == 0 ? x : y, order(), 1};
            blas::gbmv(T(1), H, v, T(0), r);
            if constexpr (is_complex<T>) {
                blas::axpy(-value, v, r);
            } else {
                blas::axpy(-value.real(), v, r);
                blas::axpy(part == 0 ? value.imag() : -value.imag(), {part == 0 ? y : x, order(), 1}, r);
            }
            error += blas::asum<T>(r);
            size += blas::asum(v);
        }
        return error / size;
    }
};

/// iterate(x, y) replaces a starting vector by an eigenvector, and returns whether it has converged.
/// `memory` has room for three vectors.
template <class T, class Iterate>
void restart_if_poor(const Eigenpair<T>& pair, Real<T> rounding_error, T* memory, const Iterate& iterate)
{
    const Index n = pair.order();
    const Eigenpair<T> other{pair.H, pair.value, memory + n, memory + 2 * n};
    const Real<T> enough = rounding_error * (4 + static_cast<Real<T>>(n) / 4);
    Real<T> least = pair.residual(memory);
    std::uint32_t state = 1;
    for (int start = 0; start < 3 && std::isgreater(least, enough); ++start) {
        for (Index i = 0; i < n; ++i) {
            state = state * 1664525U + 1013904223U;
            other.x[i] = static_cast<Real<T>>(state) * Real<T>(0x1p-31) - 1;
            other.y[i] = 0;
        }
        const Real<T> residual = iterate(other.x, other.y) ? other.residual(memory) : least;
        if (std::isless(residual, least)) {
            least = residual;
            std::copy_n(other.x, n, pair.x);
            std::copy_n(other.y, pair.has_two_parts() ? n : 0, pair.y);
        }
    }
}

} // namespace morse::spectral::nonsymmetric
