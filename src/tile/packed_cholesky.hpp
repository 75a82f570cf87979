// The Cholesky factorization and its solve in packed storage.
#pragma once

#include "core/compact_view.hpp"

namespace morse::tile {

/// As potrf, for one triangle whose columns are packed.
template <class T>
Index pptrf(Uplo uplo, Index n, T* packed);

/// Solves L L^H X = B. For an upper factor, pass its adjoint view.
template <class T>
void pptrs(const ConstPackedTriangle<T>& L, const Matrix<T>& B);

} // namespace morse::tile
