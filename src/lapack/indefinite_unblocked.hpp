// The Bunch-Kaufman factorization in scalar loops, for the last few columns or when memory is refused.
#pragma once

#include "kernels/indefinite.hpp"
#include "lapack/indefinite_pivoting.hpp"

namespace morse::lapack::indefinite {

template <class T, bool IsHermitian>
class Unblocked {
public:
    /// For the rows and columns that are `left`. An upper triangle is a lower one with both reversed.
    MORSE_INLINE Unblocked(Uplo uplo, const Matrix<T>& A, kernels::Span left)
        : is_reversed_(uplo == Uplo::Upper), left_(left),
          A_(A.block(left.first, left.first, left.size(), left.size()))
    {
        if (is_reversed_) {
            A_ = A_.rows_reversed().cols_reversed();
        }
        for (Index i = 0; IsHermitian && i < A_.rows; ++i) {
            A_(i, i) = std::real(A_(i, i));
        }
    }

    MORSE_INLINE void factor(Pivot* ipiv, Index& info) const
    {
        for (Index k = 0, last = 0; k < A_.rows; k = last + 1) {
            const kernels::Largest<Real<T>> largest = largest_below(k);
            const Choice choice =
                choose_pivot(abs1(A_(k, k)), largest.size, [&] { return rival(k, largest.row); });
            last = choice == Choice::Block ? k + 1 : k;
            const Index target = choice == Choice::Block || choice == Choice::OtherDiagonal ? largest.row : k;
            record(choice, numbered(k), numbered(last), numbered(target), ipiv, info);
            if (target != last) {
                interchange(k, last, target);
            }
            if (choice == Choice::Block) {
                eliminate_two(k);
            } else if (choice != Choice::Singular) {
                eliminate_one(k);
            }
        }
    }

private:
    static MORSE_INLINE T mirrored(T x) { return conjugate_if(IsHermitian, x); }
    MORSE_INLINE Index numbered(Index i) const { return is_reversed_ ? left_.end - 1 - i : left_.first + i; }

    /// A tie goes to the first in the caller's numbering.
    MORSE_INLINE kernels::Largest<Real<T>> largest_below(Index k) const
    {
        kernels::Largest<Real<T>> largest;
        for (Index i = k + 1; i < A_.rows; ++i) {
            const Index row = is_reversed_ ? A_.rows + k - i : i;
            if (const Real<T> size = abs1(A_(row, k)); size > largest.size) {
                largest = {size, row};
            }
        }
        return largest;
    }

    MORSE_INLINE Rival<Real<T>> rival(Index k, Index r) const
    {
        Real<T> largest = 0;
        for (Index j = k + 1; j < r; ++j) {
            largest = std::max(largest, abs1(A_(r, j)));
        }
        for (Index i = r + 1; i < A_.rows; ++i) {
            largest = std::max(largest, abs1(A_(i, r)));
        }
        return {largest, abs1(A_(r, r))};
    }

    /// Swaps rows and columns p and r, in the columns from k on.
    MORSE_INLINE void interchange(Index k, Index p, Index r) const
    {
        std::swap(A_(p, p), A_(r, r));
        if (k != p) {
            std::swap(A_(p, k), A_(r, k));
        }
        for (Index i = p + 1; i < r; ++i) {
            A_(i, p) = mirrored(std::exchange(A_(r, i), mirrored(A_(i, p))));
        }
        A_(r, p) = mirrored(A_(r, p));
        for (Index i = r + 1; i < A_.rows; ++i) {
            std::swap(A_(i, p), A_(i, r));
        }
    }

    MORSE_INLINE void eliminate_one(Index k) const
    {
        if (k + 1 == A_.rows) {
            return;
        }
        const kernels::BlockInverse<T> inverse(A_(k, k), IsHermitian);
        for (Index j = k + 1; j < A_.rows; ++j) {
            const T l = inverse.times(A_(j, k));
            A_(j, j) = real_if(IsHermitian, A_(j, j) - A_(j, k) * mirrored(l));
            for (Index i = j + 1; i < A_.rows; ++i) {
                A_(i, j) -= A_(i, k) * mirrored(l);
            }
            A_(j, k) = l;
        }
    }

    MORSE_INLINE void eliminate_two(Index k) const
    {
        if (k + 2 == A_.rows) {
            return;
        }
        const kernels::BlockInverse<T> inverse(A_(k, k), A_(k + 1, k), A_(k + 1, k + 1), IsHermitian);
        for (Index j = k + 2; j < A_.rows; ++j) {
            const std::pair<T, T> l = inverse.times(A_(j, k), A_(j, k + 1));
            const auto term = [&](Index i) {
                return A_(i, k) * mirrored(l.first) + A_(i, k + 1) * mirrored(l.second);
            };
            A_(j, j) = real_if(IsHermitian, A_(j, j) - term(j));
            for (Index i = j + 1; i < A_.rows; ++i) {
                A_(i, j) -= term(i);
            }
            A_(j, k) = l.first;
            A_(j, k + 1) = l.second;
        }
    }

    bool is_reversed_;
    kernels::Span left_;
    Matrix<T> A_;
};

} // namespace morse::lapack::indefinite
