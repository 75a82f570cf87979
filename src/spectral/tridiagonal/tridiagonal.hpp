// Eigenvalues and vectors of a real symmetric tridiagonal matrix. All work when memory is refused.
#pragma once

#include "core/exact_scale.hpp"
#include "core/view.hpp"
#include "spectral/merge_room.hpp"

namespace morse::spectral {

/// Its elements are finite.
template <class R>
struct Tridiagonal {
    Index n;
    R* d;
    R* e; ///< e[i] joins d[i] and d[i + 1].

    Tridiagonal block(Index first, Index count) const { return {count, d + first, e + first}; }

    /// The size of the largest element.
    R largest() const
    {
        R size = std::abs(d[n - 1]);
        for (Index i = 0; i + 1 < n; ++i) {
            size = std::max(size, std::max(std::abs(d[i]), std::abs(e[i])));
        }
        return size;
    }

    /// Brings the largest element to just under 2^exponent.
    ExactScale scale_to(int exponent) const
    {
        const ExactScale scale(largest(), exponent);
        std::transform(d, d + n, d, [&](R x) { return scale.apply(x); });
        std::transform(e, e + n - 1, e, [&](R x) { return scale.apply(x); });
        return scale;
    }

    /// The order of the block that starts at `first`, and ends at a negligible e, which it sets to zero.
    Index split(Index first) const
    {
        constexpr R epsilon = std::numeric_limits<R>::epsilon() / 2;
        for (Index i = first; i + 1 < n; ++i) {
            const R size = std::abs(e[i]);
            if (size <= epsilon * std::max(std::abs(d[i]), std::abs(d[i + 1])) &&
                size <= epsilon * std::sqrt(std::abs(d[i])) * std::sqrt(std::abs(d[i + 1]))) {
                e[i] = 0;
                return i + 1 - first;
            }
        }
        return n - first;
    }
};

// These replace d by the eigenvalues and spoil e. They return 0, or how many of e did not converge.

/// The eigenvalues, in rising order.
template <class R>
Index sterf(const Tridiagonal<R>& A);

/// Multiplies Z by the eigenvectors, in no order.
template <class T>
Index qr_iteration(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z);

/// The same in rising order.
template <class T>
Index steqr(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z);

/// Divide and conquer. A square column-major Z gets the eigenvectors, in rising order.
template <class T>
Index stedc(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z, MergeRoom<Real<T>> room = {});

/// The same in a square Q, where Z gets only those from number `first` on.
template <class T>
Index stedc_part(const Tridiagonal<Real<T>>& A, const Matrix<Real<T>>& Q, Index first, const Matrix<T>& Z,
                 MergeRoom<Real<T>> room);

/// Multiplies a square column-major Z by the eigenvectors, in rising order.
template <class T>
Index stedc_onto(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z);

/// A few eigenvalues and vectors, from a copy of the matrix in double precision.
class Sturm {
public:
    static Index size_for(Index n) { return 4 * n; }
    template <class R>
    Sturm(const Tridiagonal<R>& A, double* memory);

    /// Whether so few eigenvalues are found sooner here than by finding all.
    bool suits(Index count) const;

    /// The number of eigenvalues up to x.
    Index count_up_to(long double x) const;

    /// Finds `count` eigenvalues from number `first` on, to working precision or to within `tolerance`.
    template <class R>
    void bisect(Index first, Index count, double tolerance, R* values);

    /// The vectors of those that bisect() found, as the columns of a column-major Z. Returns false if they
    /// are too close together for that, or if memory is refused.
    template <class R>
    bool find_vectors(const Matrix<R>& Z) const;

    /// The absolute error that the matrix's own rounding stands for.
    double resolution(double epsilon) const { return scale_.undo(epsilon / 4); }

private:
    void bisect_some(Index first, Index count, double epsilon, double tolerance, double* values) const;
    double twisted_vector(double& value, double* x, double* work) const;

    Index n_;
    ExactScale scale_;
    double* d_;
    double* e_;
    double* squares_;
    double* values_;
};

} // namespace morse::spectral
