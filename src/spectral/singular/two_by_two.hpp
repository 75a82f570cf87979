// The decomposition of a 2 x 2 matrix in closed form, which takes less time than setting up the general one.
#pragma once

#include "kernels/qr.hpp"
#include "spectral/singular/qr_iteration.hpp"

namespace morse::spectral {

/// As decompose(). Returns false, and does nothing, if an element is zero or far from 1, or becomes so.
template <class T>
bool decompose_two_by_two(const Matrix<T>& A, Real<T>* S, const Matrix<T>& U, const Matrix<T>& VT)
{
    using R = Real<T>;
    const auto is_moderate = [](T x) {
        const R re = std::abs(std::real(x));
        const R im = std::abs(std::imag(x));
        return std::isless(re, R(0x1p30)) && std::isless(im, R(0x1p30)) && re + im > R(0x1p-30);
    };
    const auto square = [](T x) { return std::real(x * conjugate(x)); };
    if (!is_moderate(A(0, 0)) || !is_moderate(A(1, 0)) || !is_moderate(A(0, 1)) || !is_moderate(A(1, 1))) {
        return false;
    }
    const kernels::Reflection<T> H = kernels::reflection_for(A(0, 0), square(A(1, 0)));
    const T v = A(1, 0) * H.scale;
    const T along = conjugate(H.tau) * (A(0, 1) + conjugate(v) * A(1, 1));
    const T above = A(0, 1) - along;
    const T corner = A(1, 1) - along * v;
    if (!is_moderate(above) || !is_moderate(corner)) {
        return false;
    }
    // Phases on the second row and column make the triangle real.
    const R g = is_complex<T> ? std::sqrt(square(above)) : std::real(above);
    const R h = is_complex<T> ? std::sqrt(square(corner)) : std::real(corner);
    const T column_phase = is_complex<T> ? above / g : T(1);
    const T row_phase = is_complex<T> ? corner / h * conjugate(column_phase) : T(1);
    const auto [left, right] = solve_two_by_two(std::real(H.beta), g, h);
    const double values[] = {left.r, right.r};
    const double of_left[2][2] = {{left.c, left.s}, {-left.s, left.c}};
    const double of_right[2][2] = {{right.c, right.s}, {-right.s, right.c}};
    for (Index j = 0; j < 2; ++j) {
        S[j] = static_cast<R>(std::abs(values[j]));
        if (!U.empty()) {
            const T first = static_cast<R>(of_left[j][0]);
            const T second = static_cast<R>(of_left[j][1]) * row_phase;
            const T change = H.tau * (first + conjugate(v) * second);
            U(0, j) = first - change;
            U(1, j) = second - change * v;
        }
        if (!VT.empty()) {
            const double sign = std::copysign(1.0, values[j]);
            VT(j, 0) = static_cast<R>(sign * of_right[j][0]);
            VT(j, 1) = static_cast<R>(sign * of_right[j][1]) * column_phase;
        }
    }
    // Rounding may swap two values that are equal.
    S[1] = std::min(S[0], S[1]);
    return true;
}

} // namespace morse::spectral
