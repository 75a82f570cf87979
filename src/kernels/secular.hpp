// Kernels that find the roots of tridiagonal problems: the secular equation, and Sturm counts.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

enum class Poles : unsigned char { Plain, Squared };

/// 1 / rho + sum of z(j)^2 / (p(j) - x) = 0, where the poles p are the d or their squares.
/// Root i is kept as its distance from the nearest pole, so that every p(j) - x is accurate.
template <class R>
struct Secular {
    Poles poles;
    Index k;
    const R* d; ///< Strictly rising, and of about unit size at most. Not negative if they are squared.
    R* z;       ///< Deflated: none is negligible. Its length is about 1 at most.
    R rho;      ///< Positive.
    R* origin;  ///< For each root, the d of that pole.
    R* offset;  ///< x minus that pole.
};

/// Each works on items [first, first + count), and gives an item the same bits in any range.
template <class R>
struct SecularKernels {
    bool (*find_roots)(const Secular<R>& equation, Index first, Index count);
    void (*fit_weights)(const Secular<R>& equation, Index first, Index count);
    void (*vectors)(const Secular<R>& equation, Index first, const Matrix<R>& S, bool left);
};

struct SturmKernels {
    static constexpr Index most_shifts = 32;
    Index shifts; ///< In one call.
    /// The eigenvalues up to each shift, of a matrix of at most unit size. squares[i] is that of the element
    /// before d[i], and squares[0] is 0.
    void (*count)(Index n, const double* d, const double* squares, const double* shifts, double* counts);
};

} // namespace morse::kernels
