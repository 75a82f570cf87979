// Lengths that decide whether a method has converged, and so must hold at any scale.
#pragma once

#include <numbers>

#include "sparse/krylov/recorder.hpp"

namespace morse::sparse {

/// Whether a length that norm() gave has neither overflowed nor lost digits to underflow.
inline bool is_trusted(double length, Precision precision)
{
    return std::isfinite(length) && length > (precision.is_double ? 1e-140 : 1e-13);
}

/// Without overflow or underflow. `room` may be v, which is then spoiled.
inline double length(const Vec& v, Vec& room)
{
    Recorder& recorder = *v.recorder;
    const Precision precision = recorder.machine().precision;
    const double plain = recorder.value(norm(v));
    if (is_trusted(plain, precision)) {
        return plain;
    }
    const int exponent = (precision.is_double ? 600 : 76) * (std::isfinite(plain) ? 1 : -1);
    room = Scalar(recorder, std::ldexp(1.0, exponent)) * v;
    return std::ldexp(recorder.value(norm(room)), -exponent);
}

/// About the length that A x would have if nothing in its sums cancelled.
inline double size_of_terms(Map& A, const Vec& x)
{
    Vec shaken(*x.recorder);
    Vec product(*x.recorder);
    shaken.randomize(&x);
    product = A * shaken;
    return std::numbers::sqrt3 * length(product, product);
}

/// A product that is shorter than this may be all rounding error.
inline double rounding_in_product(Map& A, const Vec& x)
{
    return 4 * x.recorder->machine().precision.epsilon() * size_of_terms(A, x);
}

} // namespace morse::sparse
