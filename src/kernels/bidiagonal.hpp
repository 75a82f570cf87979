// Kernels that reduce a matrix to a bidiagonal one, and that find the singular values of that.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

/// Step k of a reduction. The matrix is W - last_u y^T - x v^T, or W less some earlier pairs.
/// Zeros fill every array to whole vectors and W to whole groups of columns, and replace finished columns.
template <class T>
struct BidiagonalStep {
    Matrix<T> W;
    Index k;
    T* u; ///< Column k, and then its reflection.
    T* last_u;
    T* x;
    T* y;
    T* v;         ///< Row k, and then its reflection.
    T* sums;      ///< For each piece, a column like W's: its share of W conj(row k).
    Index pieces; ///< Several only if each gets a cache line of y.
    T tau;        ///< The conjugate of u's.

    /// The pieces share the columns after k, and meet where y and v start a cache line.
    Index start_of(Index piece) const
    {
        if (piece == 0 || piece == pieces) {
            return piece == 0 ? k + 1 : W.cols;
        }
        constexpr Index line = 64 / sizeof(T);
        return (k + 1 + (W.cols - k - 1) * piece / pieces + line / 2) & -line;
    }

    /// A pass over a large matrix starts with what the last one left in cache.
    bool is_backward() const { return pieces > 1 && k % 2 != 0; }
};

/// x = of_sums (the sum of the pieces) + of_column (column k of W) + of_last_u last_u.
template <class T>
struct Combination {
    T of_sums;
    T of_column;
    T of_last_u;
};

/// Over the elements of row k after column k + 1.
template <class T>
struct RowSums {
    Real<T> squares;
    T along_y; ///< The sum of y conj(v).
};

template <class T>
struct BidiagonalKernels {
    Index lanes;
    /// Sets x, and moves column k to u. Returns the sum of its squares below the diagonal.
    Real<T> (*take_column)(const BidiagonalStep<T>& step, const Combination<T>& x);
    /// Multiplies what follows element `lead` of an array, which gets `leading`, and is preceded by zeros.
    void (*scale)(T* array, Index lead, Index end, T leading, T factor);
    /// One pass over a piece's columns updates W, and sets y = tau W^T conj(u), v = row k - y, and the sums.
    void (*update_and_multiply)(const BidiagonalStep<T>& step, Index piece);
    /// The same with no update, where y and v start as the corrections for that.
    void (*multiply)(const BidiagonalStep<T>& step, Index piece);
    void (*sum_row)(const BidiagonalStep<T>& step, RowSums<T>& sums);
};

/// The squares of the two diagonals of B, whose norm is at most 1. The last of `e` is 0.
struct SquaredBidiagonal {
    Index n;
    const double* d;
    const double* e;
    Index safe_steps; ///< So many steps of the recurrence cannot leave the range.
};

/// For each eigenvalue of B^T B in rising order, an interval that holds it.
struct Brackets {
    double* low;
    double* high;
    double* under_low; ///< How many eigenvalues lie under that end.
    double* under_high;
};

/// Each call takes up to `group` items, from arrays that are filled to whole groups.
struct BisectionKernels {
    Index group;
    void (*count)(const SquaredBidiagonal& B, const double* points, double* under);
    /// Narrows intervals to this relative width, and leaves the roots of their middles in `low`.
    void (*narrow)(const SquaredBidiagonal& B, const Brackets& brackets, Index first, double tolerance);
};

} // namespace morse::kernels
