// The secular equation of divide and conquer, for eigenvalues and for singular values.
#pragma once

#include "core/view.hpp"
#include "kernels/secular.hpp"

namespace morse::spectral {

using kernels::Poles;
using kernels::Secular;

/// Finds every root, on threads where they pay. Returns false if one does not converge.
template <class R>
bool find_roots(const Secular<R>& equation);

/// Eigenvalue or singular value number i, in rising order.
template <class R>
R root(const Secular<R>& equation, Index i)
{
    const R origin = equation.origin[i];
    const R offset = equation.offset[i];
    if (equation.poles == Poles::Plain) {
        return origin + offset;
    }
    return origin + offset / (origin + std::sqrt(origin * origin + offset));
}

/// Replaces z by the vector for which, with a rho of 1, the roots that were found are exact. Only then are
/// their vectors orthogonal.
template <class R>
void fit_weights(const Secular<R>& equation);

/// Fills the k rows of a column-major S with the unit vectors of the roots from number `first` on: z / (d -
/// root), or the right singular vectors z / (d^2 - root^2). With `left` it gives the left ones: d times
/// those, and -1 where d is 0. The poles may have been reordered, with their weights.
template <class R>
void secular_vectors(const Secular<R>& equation, Index first, const Matrix<R>& S, bool left = false);

} // namespace morse::spectral
