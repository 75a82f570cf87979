// The eigenvalues and eigenvectors of a general matrix.
#pragma once

#include "spectral/nonsymmetric/schur.hpp"

namespace morse::spectral::nonsymmetric {

/// The elements of memory that geev needs.
template <class T>
Index geev_size(Index order, bool has_vectors);

/// A is column-major, and is destroyed. `norm` is its largest part, which is finite. Vectors that are not
/// wanted have no rows. Returns 0, or the end of the eigenvalues that did not converge.
template <class T>
Index geev(const Matrix<T>& A, Real<T> norm, const Eigenvalues<Real<T>>& values, const Matrix<T>& left,
           const Matrix<T>& right, T* memory);

} // namespace morse::spectral::nonsymmetric
