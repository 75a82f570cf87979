// Checks of the solvers in band, tridiagonal and packed storage, and what their tests share.
#pragma once

#include "support/routines.hpp"

namespace morse::test {

/// These take m as the order. Bands draw their widths, up to `n`.
std::vector<Routine> compact_solver_routines();

/// Lays out a band in column-major storage. With `room`, so many diagonals above it hold poison.
Operand place_band(Trial& trial, const Dense& A, int room = 0);

/// The diagonal of a square matrix that starts at (row, column), as an array of its own.
Operand place_diagonal(Trial& trial, const Dense& A, int row, int column);
Operand place_real_diagonal(Trial& trial, const Dense& A);

/// A band whose columns each have one large element, in a row of its own.
Dense regular_band(Trial& trial, int m, int n, Band band);

/// The product of gbtrf's factors with X.
Dense band_lu_product(const Dense& LU, const Pivots& ipiv, const Dense& X);

/// A Hermitian band with a dominant positive diagonal, as one triangle.
Dense definite_band(Trial& trial, char uplo, int n, int kd);

void check_gbtrf(Trial& trial, int m, int n, Band band, int nrhs);
void check_pbtrf(Trial& trial, int n, int kd, int nrhs);

} // namespace morse::test
