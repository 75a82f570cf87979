// Level 2 BLAS on views. Callers express transposition, conjugation and layout through the views, and `uplo`
// names a triangle of the view that is passed. One stride of each matrix is 1. No vector's stride is 0.
//
// Every routine returns early where the reference does, never reads y when beta is 0, and never reads A or x
// when alpha is 0. Symmetry::Hermitian is the same as Symmetry::Symmetric for real types.
#pragma once

#include "core/compact_view.hpp"

namespace morse::blas {

/// y = alpha A x + beta y. Leaves y alone when A is empty.
template <class T>
void gemv(const T& alpha, const ConstMatrix<T>& A, const ConstVector<T>& x, const T& beta,
          const Vector<T>& y);
template <class T>
void gbmv(const T& alpha, const ConstBand<T>& A, const ConstVector<T>& x, const T& beta, const Vector<T>& y);

/// y = alpha A x + beta y, where only the `uplo` triangle of A is stored (symv and hemv, and their kin).
template <class T>
void symv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstMatrix<T>& A, const ConstVector<T>& x,
          const T& beta, const Vector<T>& y);
template <class T>
void sbmv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstBand<T>& A, const ConstVector<T>& x,
          const T& beta, const Vector<T>& y);
template <class T>
void spmv(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstPackedTriangle<T>& A,
          const ConstVector<T>& x, const T& beta, const Vector<T>& y);

/// x = A x, for triangular A.
template <class T>
void trmv(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x);
template <class T>
void tbmv(Uplo uplo, Diag diag, const ConstBand<T>& A, const Vector<T>& x);
template <class T>
void tpmv(Uplo uplo, Diag diag, const ConstPackedTriangle<T>& A, const Vector<T>& x);

/// Solves A z = x, for triangular A; z replaces x.
template <class T>
void trsv(Uplo uplo, Diag diag, const ConstMatrix<T>& A, const Vector<T>& x);
template <class T>
void tbsv(Uplo uplo, Diag diag, const ConstBand<T>& A, const Vector<T>& x);
template <class T>
void tpsv(Uplo uplo, Diag diag, const ConstPackedTriangle<T>& A, const Vector<T>& x);

/// A = alpha x y' + A, where ' is the transpose (ger and geru) or the adjoint (gerc).
template <class T>
void ger(const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y, const Matrix<T>& A);
template <class T>
void gerc(const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y, const Matrix<T>& A);

/// A = alpha x x' + A on one triangle, where ' is the transpose (syr, spr) or the adjoint (her, hpr).
/// A Hermitian update takes a real alpha, and makes the diagonal real.
template <class T>
void syr(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const Matrix<T>& A);
template <class T>
void spr(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const PackedTriangle<T>& A);

/// A = alpha x y' + (alpha x y')' + A on one triangle (syr2 and her2, spr2 and hpr2).
template <class T>
void syr2(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y,
          const Matrix<T>& A);
template <class T>
void spr2(Symmetry symmetry, Uplo uplo, const T& alpha, const ConstVector<T>& x, const ConstVector<T>& y,
          const PackedTriangle<T>& A);

} // namespace morse::blas
