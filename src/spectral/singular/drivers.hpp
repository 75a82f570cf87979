// The singular value decomposition of a general matrix, and least squares by means of it.
#pragma once

#include "spectral/singular/bidiagonal_svd.hpp"

namespace morse::spectral {

enum class Ending : unsigned char {
    Finished,
    MetInfinity,
    MetNan,
    NoMemory, ///< Like the last two, this leaves every argument as it was.
};

struct Outcome {
    Ending ending = Ending::Finished;
    Index info = 0; ///< Elements of the off-diagonal that did not converge, or the code of a GPU's failure.
    Index rank = 0;

    bool met_nonfinite() const { return ending == Ending::MetInfinity || ending == Ending::MetNan; }
    /// Whether no result means anything.
    bool is_lost() const { return met_nonfinite() || info < 0; }
};

/// A = U S VT, for column-major matrices, of which A is not empty and is destroyed. U has no columns if it is
/// not wanted, and VT no rows. Either may lie in A. `e` gets what is left of the off-diagonal, unless it is
/// null.
template <class T>
Outcome decompose(const Matrix<T>& A, Real<T>* S, Real<T>* e, const Matrix<T>& U, const Matrix<T>& VT,
                  Accuracy accuracy);

/// Replaces the first rows of B, which has max(m, n), by the shortest X that minimizes |A X - B|. Singular
/// values up to `rcond` times the largest count as zero. Accuracy::Relative also leaves VT in A's first rows.
template <class T>
Outcome solve_least_squares(const Matrix<T>& A, const Matrix<T>& B, Real<T>* S, Real<T> rcond,
                            Accuracy accuracy);

} // namespace morse::spectral
