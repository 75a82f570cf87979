// The job of gelss and gelsd. It works on the tall view X of a matrix.
#pragma once

#include "blas/level3.hpp"
#include "lapack/scaling.hpp"
#include "spectral/singular/drivers.hpp"
#include "spectral/singular/factors.hpp"
#include "spectral/singular/vectors.hpp"

namespace morse::spectral {

/// The singular values in d that count, of a normalized matrix.
template <class R>
Index rank_of(const Bidiagonal<R>& B, R rcond)
{
    const R least = std::max(rcond * B.d[0], std::numeric_limits<R>::min());
    return std::count_if(B.d, B.d + B.n, [least](R value) { return value > least; });
}

/// Takes the solution in the first rows of `sides`, and the residuals below, to the caller's scale.
template <class T>
void unscale_solution(const Matrix<T>& sides, Index rows, Real<T> matrix_factor, Real<T> sides_factor)
{
    if (matrix_factor != sides_factor) {
        lapack::lascl(sides_factor, matrix_factor, whole(sides.row_range(0, rows)));
    }
    if (sides_factor != 1) {
        const Matrix<T> residual = sides.row_range(rows, sides.rows - rows);
        blas::omatcopy(T(1 / sides_factor), residual, residual);
    }
}

/// A is N B F^T, with a near factor N and a far one F, where B is bidiagonal: lower if A is wide.
template <class T>
class LeastSquares {
public:
    using R = Real<T>;

    LeastSquares(Parts<T>& memory, const Matrix<T>& X, bool is_wide, const Matrix<T>& sides, R* S, R rcond,
                 Accuracy accuracy)
        : n_(X.cols), is_wide_(is_wide), sides_(sides), rcond_(rcond), accuracy_(accuracy),
          factors_(X, S, needs(X, is_wide, sides.cols, accuracy), memory),
          far_(memory, X,
               accuracy == Accuracy::Absolute ? Matrix<T>{} : (is_wide ? X : X.row_range(0, n_).transposed()),
               is_wide ? factors_.rows_set_aside() : n_),
          corner_(is_wide ? X.row_range(0, n_).transposed() : X.row_range(0, n_)),
          set_aside_(far_.C.empty() ? memory.take(n_ * (n_ + 1) / 2) : nullptr),
          batch_(batch_for(sides.cols, n_)),
          near_(memory.template matrix<R>(batch_ < sides.cols ? n_ : 0, n_)),
          given_(memory.template matrix<R>(batch_ * parts<T>, n_)),
          solved_(memory.template matrix<R>(batch_ * parts<T>, n_)), copy_(memory.template take<R>(2 * n_))
    {
        factors_.take_room(memory, is_wide ? far_.C.cols : 0);
    }

    Outcome run(R factor, R largest)
    {
        const Matrix<T> near = sides_.row_range(0, is_wide_ ? n_ : sides_.rows);
        const R sides_factor = near.empty() ? 1 : normalize(near, largest_modulus(near));
        factors_.run(accuracy_ == Accuracy::Relative ? "gelss" : "gelsd", largest,
                     is_wide_ ? Matrix<T>{} : near, is_wide_ ? near : Matrix<T>{});
        if (factors_.has_failed()) {
            return {Ending::Finished, factors_.info(0)};
        }
        Bidiagonal<R> B = factors_.bidiagonal();
        B.uplo = is_wide_ ? Uplo::Lower : Uplo::Upper;
        const Matrix<T> top = sides_.row_range(0, n_);
        Outcome outcome{Ending::Finished, 0, n_};
        if (accuracy_ == Accuracy::Relative || !solve_if_regular(B)) {
            outcome = solve_by_vectors(B);
        }
        // The solution is conj(F) y.
        const Matrix<T> solution = is_wide_ ? sides_ : top;
        if (!solution.empty()) {
            is_wide_ ? factors_.transform_left(solution, solution.cols) : factors_.transform_right(solution);
            if (is_complex<T>) {
                blas::omatcopy(T(1), solution.conjugated(), solution);
            }
            unscale_solution(sides_, solution.rows, factor, sides_factor);
        }
        for (Index i = 0; factor != 1 && i < n_; ++i) {
            B.d[i] /= factor;
        }
        if (!far_.C.empty()) {
            adopt_corner(far_.C, n_);
            if (is_wide_) {
                factors_.finish_left(far_);
            } else {
                factors_.transform_right(far_.C);
                far_.move_home();
            }
        }
        outcome.info = factors_.info(outcome.info);
        return outcome;
    }

private:
    static typename Factors<T>::Needs needs(const Matrix<T>& X, bool is_wide, Index count, Accuracy accuracy)
    {
        // The second stage's reflections reach the right-hand sides one by one.
        const bool is_light =
            accuracy == Accuracy::Absolute && (count <= X.cols / 32 || settings().tile_size != 0);
        return {is_wide, !is_wide, is_wide && accuracy == Accuracy::Relative,
                is_light ? best_width<T>(Factors<T>::rows_reduced(X, false), X.cols, false) : 1};
    }

    /// How many right-hand sides are copied at once. Many would take more memory than the near vectors.
    static Index batch_for(Index count, Index n)
    {
        constexpr Index least = 128;
        return count <= std::max(least, n / 2) ? count : std::max(least, n / 8);
    }

    /// solve(given, solved) gets each batch, and leaves its y. The conjugate of that replaces the batch.
    template <class Solve>
    void for_each_batch(const Solve& solve) const
    {
        for (Index first = 0; first == 0 || first < sides_.cols; first += std::max<Index>(batch_, 1)) {
            const Matrix<T> some = sides_.block(0, first, n_, std::min(batch_, sides_.cols - first));
            const Matrix<R> given = given_.row_range(0, some.cols * parts<T>);
            const Matrix<R> solved = solved_.row_range(0, given.rows);
            blas::omatcopy(T(1), some.transposed(), as_elements(given));
            solve(given, solved);
            blas::omatcopy(T(1), as_elements(solved).adjoint(), some);
        }
    }

    /// Real transformations treat the two parts of a right-hand side as two of them.
    static Matrix<T> as_elements(const Matrix<R>& A)
    {
        return column_major(reinterpret_cast<T*>(A.data), A.rows / parts<T>, A.cols, A.col_stride / parts<T>);
    }

    /// With full rank, substitution gives the solution, and no vector is needed.
    bool solve_if_regular(const Bidiagonal<R>& B) const
    {
        R* const values = copy_;
        std::copy_n(B.d, n_, values);
        std::copy_n(B.e, n_ - 1, values + n_);
        const Bidiagonal<R> copy{n_, values, values + n_};
        if (iterate_qr<R>(copy, {}) != 0 || rank_of(copy, rcond_) < n_) {
            return false;
        }
        for_each_batch([&](const Matrix<R>& given, const Matrix<R>& solved) {
            for (Index step = 0; step < n_; ++step) {
                const Index j = is_wide_ ? step : n_ - 1 - step;
                const Index known = is_wide_ ? j - 1 : j + 1;
                for (Index i = 0; i < given.rows; ++i) {
                    const R beside = step > 0 ? B.e[std::min(j, known)] * solved(i, known) : 0;
                    solved(i, j) = (given(i, j) - beside) / B.d[j];
                }
            }
        });
        std::copy_n(values, n_, B.d);
        return true;
    }

    /// Only the far factor is still needed of A's corner, and that lies in its upper triangle.
    void exchange_triangle() const
    {
        for (Index j = 0; j < n_ && set_aside_ != nullptr; ++j) {
            std::swap_ranges(&corner_(0, j), &corner_(j, j) + 1, set_aside_ + j * (j + 1) / 2);
        }
    }

    /// Vectors that the caller does not get are built in A's corner.
    Outcome solve_by_vectors(const Bidiagonal<R>& B) const
    {
        const Matrix<R> V = real_corner(far_.C.empty() ? corner_ : far_.C, n_);
        exchange_triangle();
        Outcome outcome;
        const auto find_vectors = [&](const Side<R>& near) {
            outcome.info = bidiagonal_svd<R>(B, near, {V}, accuracy_, factors_.merge_room());
            outcome.rank = rank_of(B, rcond_);
        };
        if (!near_.empty()) {
            find_vectors({near_});
        }
        for_each_batch([&](const Matrix<R>& given, const Matrix<R>& solved) {
            near_.empty() ? find_vectors({given, true}) : blas::gemm(R(1), given, near_, R(0), solved);
            const Matrix<R>& product = near_.empty() ? given : solved;
            for (Index j = 0; j < n_; ++j) {
                for (Index i = 0; i < given.rows; ++i) {
                    given(i, j) = j < outcome.rank ? product(i, j) / B.d[j] : 0;
                }
            }
            blas::gemm(R(1), given, V.transposed(), R(0), solved);
        });
        exchange_triangle();
        return outcome;
    }

    Index n_;
    bool is_wide_;
    Matrix<T> sides_;
    R rcond_;
    Accuracy accuracy_;
    Factors<T> factors_;
    Vectors<T> far_;
    Matrix<T> corner_; ///< Of A, as it is stored.
    T* set_aside_;
    Index batch_;
    Matrix<R> near_;  ///< The vectors of B on that side, if there are several batches.
    Matrix<R> given_; ///< A row for each right-hand side of a batch.
    Matrix<R> solved_;
    R* copy_;
};

} // namespace morse::spectral
