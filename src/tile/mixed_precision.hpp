// Solvers that factor in single precision and refine in double, as LAPACK's dsgesv and dsposv.
#pragma once

#include "blas/matrix_copy.hpp"
#include "lapack/pivots.hpp"

namespace morse::tile {

using blas::Single;

/// A X = B, where A is not empty.
template <class T>
struct MixedSystem {
    Matrix<T> A; ///< Written only if refinement fails, with the factors in double precision.
    Matrix<const T> B;
    Matrix<T> X;
    T* residuals;       ///< Room for as many elements as B has.
    Single<T>* singles; ///< Room for as many as A and B have.
};

/// LAPACK's iter and info.
struct Refinement {
    int iterations;
    Index info;
};

template <class T>
Refinement mixed_gesv(const MixedSystem<T>& system, lapack::Pivot* ipiv);

template <class T>
Refinement mixed_posv(Uplo uplo, const MixedSystem<T>& system);

} // namespace morse::tile
