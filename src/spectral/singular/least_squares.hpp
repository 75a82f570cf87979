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
               accuracy == Accuracy::Absolute ? Matrix<T>{}
                                              : (is_wide ? X : X.row_range(0, n_).transposed())),
          corner_(is_wide ? X.row_range(0, n_).transposed() : X.row_range(0, n_)),
          set_aside_(far_.C.empty() ? memory.take(n_ * (n_ + 1) / 2) : nullptr),
          given_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          solved_(memory.template matrix<R>(sides.cols * parts<T>, n_)),
          copy_(memory.template take<R>(2 * n_))
    {
        const Index size = factors_.expansion_size(is_wide ? far_.C.cols : 0);
        expansion_ = size > 0 ? memory.take(size) : nullptr;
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
        blas::omatcopy(T(1), top.transposed(), as_elements(given_));
        Outcome outcome{Ending::Finished, 0, n_};
        if (accuracy_ == Accuracy::Relative || !solve_if_regular(B)) {
            outcome = solve_by_vectors(B);
        }
        // The solution is conj(F) y.
        blas::omatcopy(T(1), as_elements(solved_).adjoint(), top);
        const Matrix<T> solution = is_wide_ ? sides_ : top;
        if (!solution.empty()) {
            transform(solution, solution.cols, nullptr);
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
            transform(far_.C, n_, expansion_);
            far_.move_home();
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
        return {is_wide, !is_wide, false,
                is_light ? best_width<T>(Factors<T>::rows_reduced(X), X.cols, false) : 1};
    }

    /// Real transformations treat the two parts of a right-hand side as two of them.
    static Matrix<T> as_elements(const Matrix<R>& A)
    {
        return column_major(reinterpret_cast<T*>(A.data), A.rows / parts<T>, A.cols, A.col_stride / parts<T>);
    }

    void transform(const Matrix<T>& C, Index cols, T* memory) const
    {
        is_wide_ ? factors_.transform_left(C, cols, memory) : factors_.transform_right(C);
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
        for (Index step = 0; step < n_; ++step) {
            const Index j = is_wide_ ? step : n_ - 1 - step;
            const Index known = is_wide_ ? j - 1 : j + 1;
            for (Index i = 0; i < given_.rows; ++i) {
                const R beside = step > 0 ? B.e[std::min(j, known)] * solved_(i, known) : 0;
                solved_(i, j) = (given_(i, j) - beside) / B.d[j];
            }
        }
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
        const Index unconverged = bidiagonal_svd<R>(B, {given_, true}, {V}, accuracy_);
        const Index rank = rank_of(B, rcond_);
        for (Index j = 0; j < n_; ++j) {
            for (Index i = 0; i < given_.rows; ++i) {
                given_(i, j) = j < rank ? given_(i, j) / B.d[j] : 0;
            }
        }
        blas::gemm(R(1), given_, V.transposed(), R(0), solved_);
        exchange_triangle();
        return {Ending::Finished, unconverged, rank};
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
    Matrix<R> given_; ///< A row for each right-hand side.
    Matrix<R> solved_;
    R* copy_;
    T* expansion_;
};

} // namespace morse::spectral
