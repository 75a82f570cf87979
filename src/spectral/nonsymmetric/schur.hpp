// The Schur form of a Hessenberg matrix. Matrices are column-major.
#pragma once

#include "kernels/level2.hpp"

namespace morse::spectral::nonsymmetric {

using kernels::Span;

template <class T>
struct SchurProblem {
    Matrix<T> H;     ///< With zeros under its subdiagonal.
    bool wants_form; ///< Otherwise only the diagonal blocks are found, with the same bits.
    Matrix<T> Z;     ///< Is multiplied by the Schur vectors. It may have no rows.
};

/// Where eigenvalues go, be it one complex array or two real ones.
template <class R>
struct Eigenvalues {
    Vector<R> re;
    Vector<R> im;
};

template <class T>
void clear_below_subdiagonal(const Matrix<T>& H)
{
    for (Index j = 0; j + 2 < H.cols; ++j) {
        std::fill_n(&H(j + 2, j), H.cols - j - 2, T(0));
    }
}

/// The elements of memory that hseqr needs for so many active rows.
template <class T>
Index hseqr_size(Index order);

/// H is already triangular outside the rows and columns `active`.
/// Returns 0, or the end of the rows that did not converge.
template <class T>
Index hseqr(const SchurProblem<T>& problem, Span active, T* memory);

/// Those of the diagonal blocks of a Schur form, in these rows.
template <class T>
void read_eigenvalues(const ConstMatrix<T>& S, Span rows, const Eigenvalues<Real<T>>& values);

} // namespace morse::spectral::nonsymmetric
