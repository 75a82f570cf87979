// Kernels for matrix copies and LAPACK's auxiliary routines. Every matrix here is column-major.
#pragma once

#include "core/trapezoid.hpp"

namespace morse::kernels {

/// Both copies honour A's conjugation, and move bits unchanged when alpha is 1.
template <class T>
struct CopyKernels {
    /// B = alpha A. B may be A.
    void (*copy)(T alpha, const Band<const T>& A, T* B, Index ldb);
    /// B = alpha A^T.
    void (*transpose)(T alpha, const Matrix<const T>& A, T* B, Index ldb);
    void (*set)(T value, const Band<T>& A);
};

/// Sums and maxima of moduli. A NaN is larger than everything else.
template <class T>
struct NormKernels {
    Real<T> (*largest)(const Band<const T>& A);
    Real<T> (*largest_column_sum)(const Band<const T>& A);
    /// Adds each element to the sum of its row.
    void (*add_to_rows)(const Band<const T>& A, Real<T>* sums);
    /// Adds each element to the sums of its row and of its mirror image's.
    void (*add_to_mirrored_rows)(const Band<const T>& A, Real<T>* sums);
};

/// Rotation t takes (pivot, column t of `lines`) to (c[t] pivot + s line, c[t] line - s pivot), where s is
/// sign s[t]. The identity is skipped, so that it spreads no NaN.
template <class R>
struct RotationSweep {
    R* pivot;
    Matrix<R> lines;
    Vector<const R> c;
    Vector<const R> s;
    R sign;
    bool pivot_travels; ///< The pivot is column -1 of `lines`, and each line is the next rotation's pivot.
};

template <class T>
struct TransformKernels {
    /// C = (I - tau v v^H) C. A column's arithmetic depends on nothing but its length.
    void (*reflect)(T tau, const T* v, const Matrix<T>& C);
    void (*rotate)(const RotationSweep<Real<T>>& sweep);
};

} // namespace morse::kernels
