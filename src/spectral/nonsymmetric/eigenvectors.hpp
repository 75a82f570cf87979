// The eigenvectors of a Schur form. Matrices are square and column-major.
#pragma once

#include "core/view.hpp"

namespace morse::spectral::nonsymmetric {

enum class Hand : unsigned char { Left, Right };

/// The elements of memory that the routines below need.
template <class T>
Index eigenvectors_size(Index order, bool transforms);

/// All eigenvectors of S, whose largest element has the finite size `norm`, in LAPACK's format.
/// If it `transforms`, they multiply V. Otherwise they replace it, and the largest |re| + |im| of each is 1.
template <class T>
void find_eigenvectors(const ConstMatrix<T>& S, Real<T> norm, Hand hand, bool transforms, const Matrix<T>& V,
                       T* memory);

/// Makes the largest |re| + |im| of each eigenvector 1.
template <class T>
void normalize_by_largest(const ConstMatrix<T>& S, const Matrix<T>& V);

} // namespace morse::spectral::nonsymmetric
