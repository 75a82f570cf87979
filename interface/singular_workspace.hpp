// The least workspaces that the reference's singular value drivers accept.
#pragma once

#include <algorithm>

#include "core/scalar.hpp"

namespace morse::interface {

/// The sizes of a driver's matrix.
struct Sizes {
    Sizes(Index rows, Index cols) : m(rows), n(cols), small(std::min(m, n)), large(std::max(m, n)) {}

    /// Whether the reference starts with a QR or LQ factorization, by its rule in that precision.
    template <class R>
    bool reaches(R numerator, R denominator = 1) const
    {
        return large >= static_cast<Index>(static_cast<R>(small) * numerator / denominator);
    }

    Index m;
    Index n;
    Index small;
    Index large;
};

template <class T>
Index least_for_gesvd(const Sizes& size, char jobu, char jobvt)
{
    const bool is_reduced = size.reaches(1.6F) && (size.m >= size.n ? jobu : jobvt) == 'N';
    const Index rows = is_reduced ? size.small : size.large;
    return is_complex<T> ? 2 * size.small + rows : std::max(3 * size.small + rows, 5 * size.small);
}

template <class T>
Index least_for_gesdd(const Sizes& size, char jobz)
{
    const Index k = size.small;
    const Index vectors = (is_complex<T> ? 2 : 3) * k;
    const Index for_bidiagonal = is_complex<T> ? 0 : (jobz == 'N' ? 7 * k : 3 * k * k + 4 * k);
    const Index copy = jobz == 'O' ? k * k : 0;
    if (!(is_complex<T> ? size.reaches<Real<T>>(17, 9) : size.reaches<Real<T>>(11, 6))) {
        return is_complex<T> ? vectors + size.large + copy
                             : vectors + std::max(size.large, for_bidiagonal + copy);
    }
    if (jobz == 'N') {
        return is_complex<T> ? 3 * k : for_bidiagonal + k;
    }
    return k * k + copy + std::max(3 * k + for_bidiagonal, jobz == 'A' ? k + size.large : 0);
}

template <class T>
Index least_for_gelss(const Sizes& size, Index nrhs)
{
    const Index rows = size.m >= size.n && size.reaches(1.6F) ? size.small : size.large;
    const Index for_iteration = is_complex<T> ? 2 * size.small + size.large : 5 * size.small;
    return std::max((is_complex<T> ? 2 : 3) * size.small + std::max(rows, nrhs), for_iteration);
}

/// The workspaces of lalsd, the reference's divide and conquer for gelsd.
struct TreeSizes {
    static constexpr Index leaf = 25;

    TreeSizes(Index k, Index nrhs)
    {
        Index levels = 0;
        while (levels == 0 ? 2 * k > leaf + 1 : k >> levels > leaf) {
            ++levels;
        }
        const Index tree = (9 + 2 * leaf + 8 * levels) * k;
        reals = tree + k * nrhs + (leaf + 1) * (leaf + 1);
        reals_if_complex =
            tree + k + 3 * leaf * nrhs + std::max((leaf + 1) * (leaf + 1), k * (1 + nrhs) + 2 * nrhs);
        integers = std::max<Index>((3 * levels + 11) * k, 1);
    }

    Index reals;
    Index reals_if_complex;
    Index integers;
};

} // namespace morse::interface
