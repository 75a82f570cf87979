// The lengths by which pivoted QR chooses its columns.
#pragma once

#include <utility>

#include "blas/level1.hpp"
#include "lapack/pivots.hpp"

namespace morse::tile {

/// A column-major matrix in mid-factorization, and the length of each column below the finished rows.
template <class T>
struct PivotedColumns {
    using R = Real<T>;

    Matrix<T> A;
    lapack::Pivot* order;
    R* norms;
    R* measured; ///< Each norm when it was last summed from the elements.

    void measure(Index j, Index first_row) const
    {
        measured[j] = norms[j] = blas::nrm2<T>(A.col(j).segment(first_row, A.rows - first_row));
    }

    /// The share of its squared norm that column j loses with an element, or a part, of this size.
    R loss(Index j, R size) const { return (size / norms[j]) * (size / norms[j]); }

    /// Whether enough digits are left in a norm of whose square this share remains.
    bool is_reliable(Index j, R remaining) const
    {
        return !std::islessequal(remaining * (norms[j] / measured[j]) * (norms[j] / measured[j]),
                                 tolerance());
    }

    /// More than the norm of any column that is not reliable.
    R bound(Index j) const { return measured[j] * std::sqrt(2 * tolerance()); }

    /// Takes the `count` rows above `first_row` out of the norms of the columns from `first_row` on.
    void downdate(Index first_row, Index count) const
    {
        for (Index j = first_row; j < A.cols; ++j) {
            if (norms[j] != 0) {
                const Vector<const T> finished = A.col(j).segment(first_row - count, count);
                const R remaining =
                    1 - loss(j, count == 1 && !is_complex<T> ? abs1(finished[0]) : blas::nrm2(finished));
                if (is_reliable(j, remaining)) {
                    norms[j] *= std::sqrt(remaining);
                } else {
                    measure(j, first_row);
                }
            }
        }
    }

    void swap(Index i, Index j) const
    {
        if (i != j) {
            blas::swap(A.col(i), A.col(j));
            std::swap(order[i], order[j]);
            std::swap(norms[i], norms[j]);
            std::swap(measured[i], measured[j]);
        }
    }

private:
    static R tolerance() { return std::sqrt(std::numeric_limits<R>::epsilon() / 2); }
};

} // namespace morse::tile
