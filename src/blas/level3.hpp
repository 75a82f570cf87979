// Level 3 BLAS on views. Callers express transposition, conjugation, side and layout through the views:
// a right-side operation is the left-side one on transposed views. One stride of each view is 1.
//
// Every routine returns early where the reference does, never reads its output when beta is 0, and never
// reads its inputs when alpha is 0.
#pragma once

#include "core/view.hpp"

namespace morse::blas {

/// C = alpha A B + beta C.
template <class T>
void gemm(T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C);

/// As gemm, for one triangle of a square C.
template <class T>
void gemmt(Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta, const Matrix<T>& C);

/// C = alpha A B + beta C, where only the `uplo` triangle of A is stored (symm and hemm).
template <class T>
void symm(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta,
          const Matrix<T>& C);

/// C = alpha A A' + beta C on one triangle, where ' is the transpose (syrk) or the adjoint (herk).
template <class T>
void syrk(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, T beta, const Matrix<T>& C);

/// C = alpha A B' + (alpha A B')' + beta C on one triangle (syr2k and her2k).
template <class T>
void syr2k(Symmetry symmetry, Uplo uplo, T alpha, const ConstMatrix<T>& A, const ConstMatrix<T>& B, T beta,
           const Matrix<T>& C);

/// B = alpha A B, for triangular A.
template <class T>
void trmm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B);

/// Solves A X = alpha B, for triangular A; X replaces B.
template <class T>
void trsm(Uplo uplo, Diag diag, T alpha, const ConstMatrix<T>& A, const Matrix<T>& B);

} // namespace morse::blas
