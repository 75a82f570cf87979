// Demmel and Kahan's QR iteration, which finds every singular value to high relative accuracy.
#pragma once

#include "core/view.hpp"

namespace morse::spectral {

/// A finite square matrix with d on its diagonal and e beside it.
template <class R>
struct Bidiagonal {
    Index n;
    R* d;
    R* e;
    Uplo uplo = Uplo::Upper;
};

/// Matrices of n columns, in either layout. Those that are not wanted have no rows.
template <class T>
struct Rotated {
    Matrix<T> left = {};
    Matrix<T> also_left = {};
    Matrix<T> right = {};

    bool are_wanted() const { return left.rows + also_left.rows + right.rows > 0; }
};

/// B = U S V^T. d becomes S in falling order, the left matrices are multiplied by U, and the right one by V.
/// It needs no memory. Returns 0, or how many elements of e it failed to remove.
template <class T>
Index iterate_qr(const Bidiagonal<Real<T>>& B, const Rotated<T>& vectors);

/// The rotation that takes (f, g) to (r, 0). Its cosine is not negative.
struct Givens {
    Givens(double f, double g);
    Givens(double cosine, double sine, double length) : c(cosine), s(sine), r(length) {}

    double c;
    double s;
    double r;
};

/// Rotations that make (f g; 0 h) diagonal, with the larger value first, as LAPACK chooses them.
/// Their `r` are the two values, with signs. g is not negligible beside h.
struct TwoByTwo {
    Givens left;
    Givens right;
};
TwoByTwo solve_two_by_two(double f, double g, double h);

} // namespace morse::spectral
