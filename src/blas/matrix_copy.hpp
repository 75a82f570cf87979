// Copies of matrices, for omatcopy, imatcopy and LAPACK. One stride of each view is 1.
#pragma once

#include <optional>

#include "core/trapezoid.hpp"

namespace morse::blas {

/// The time, in nanoseconds, that one core takes to pass once over a matrix in cache.
template <class T>
double pass_time(const Matrix<T>& A)
{
    return static_cast<double>(A.rows * A.cols) * sizeof(T) / 64;
}

/// B = alpha A for the elements that A has, where both are column-major. B may be A.
/// NaN and Inf spread when alpha is 0.
template <class T>
void copy_band(T alpha, const ConstBand<T>& A, const Matrix<T>& B);

/// Sets the elements of a column-major A, which has a main diagonal.
template <class T>
void set_band(T off_diagonal, T on_diagonal, const Band<T>& A);

/// B = alpha A, in any pair of layouts. Never reads A when alpha is 0.
template <class T>
void omatcopy(T alpha, const ConstMatrix<T>& A, const Matrix<T>& B);

/// As omatcopy, where A and B start at the same address.
template <class T>
void imatcopy(T alpha, const Matrix<T>& A, const Matrix<T>& B);

template <class T>
using Single = std::conditional_t<is_complex<T>, ComplexFloat, float>;

/// B = A for the elements that A has, where both are column-major. Returns the largest size of a real or
/// imaginary part that is not NaN, or nothing if that is out of B's range.
template <class T>
std::optional<double> round_to_single(const Band<const T>& A, const Matrix<Single<T>>& B);

} // namespace morse::blas
