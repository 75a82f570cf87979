// The size of a matrix, by which it is scaled or found not to be finite.
#pragma once

#include "lapack/norms.hpp"

namespace morse::spectral::nonsymmetric {

/// The largest real or imaginary part on and above the diagonal number `below` of a column-major matrix.
/// It is NaN or Inf if one of them is.
template <class T>
Real<T> largest_part(const ConstMatrix<T>& A, Index below)
{
    using R = Real<T>;
    const auto largest = [](const R* data, Index rows, Index cols, Index ld, Index diagonals) {
        return lapack::band_norm<R>(lapack::Norm::Largest,
                                    {column_major(data, rows, cols, ld), diagonals, cols}, Diag::NonUnit,
                                    nullptr);
    };
    const auto* reals = reinterpret_cast<const R*>(A.data);
    if (!is_complex<T> || below >= A.rows) {
        return largest(reals, A.rows * parts<T>, A.cols, A.col_stride * parts<T>, below * parts<T>);
    }
    R most = 0;
    for (Index j = 0; j < A.cols && std::isfinite(most); ++j) {
        const Index rows = 2 * std::min(A.rows, j + below + 1);
        const R size = largest(reals + 2 * j * A.col_stride, rows, 1, rows, rows);
        most = std::isless(size, most) ? most : size;
    }
    return most;
}

} // namespace morse::spectral::nonsymmetric
