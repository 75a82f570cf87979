// Householder reflections H = I - tau v v^H, alone and in blocks H = I - V T V^H.
#pragma once

#include "core/view.hpp"
#include "lapack/pivots.hpp"

namespace morse::lapack {

/// Finds the reflection whose adjoint takes (alpha, x) to (beta, 0), with beta real, and returns its tau.
/// beta replaces alpha, and v, after its leading 1, replaces x.
template <class T>
T larfg(T& alpha, const Vector<T>& x);

/// C = H C and C = C H, for a column-major C, with `work` for a number per column, or per row, of C.
/// What trailing zeros of v would multiply is neither read nor written.
template <class T>
void larf_left(T tau, const ConstVector<T>& v, const Matrix<T>& C, T* work);
template <class T>
void larf_right(T tau, const ConstVector<T>& v, const Matrix<T>& C, T* work);

/// k vectors as the columns of V. Forward, they make H(1) ... H(k), and V starts with a unit lower triangle.
/// Backward, they make H(k) ... H(1), and V ends with a unit upper one. Ones and zeros are not stored.
template <class T>
struct Reflectors {
    Matrix<const T> V;
    Direction direction;

    /// The triangle that T has; V's is the other one.
    Uplo factor_uplo() const { return direction == Direction::Forward ? Uplo::Upper : Uplo::Lower; }

    /// Of a matrix with as many rows as V, those that meet V's triangle, and the rest.
    template <class Element>
    Matrix<Element> head(const Matrix<Element>& A) const
    {
        return A.row_range(direction == Direction::Forward ? 0 : V.rows - V.cols, V.cols);
    }
    template <class Element>
    Matrix<Element> tail(const Matrix<Element>& A) const
    {
        return A.row_range(direction == Direction::Forward ? V.cols : 0, std::max<Index>(V.rows - V.cols, 0));
    }
};

/// Forms the triangular factor of a block of reflections.
template <class T>
void larft(const Reflectors<T>& H, const T* tau, const Matrix<T>& factor);

/// C = (I - V F V^H) C, for a factor F that has the triangle `uplo`. `work` is k x C.cols.
template <class T>
void larfb(const Reflectors<T>& H, Uplo uplo, const ConstMatrix<T>& factor, const Matrix<T>& C,
           const Matrix<T>& work);

} // namespace morse::lapack
