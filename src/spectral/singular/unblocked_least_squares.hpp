// The job of gelsd when memory is refused, in the least workspace that LAPACK documents.
#pragma once

#include "spectral/singular/least_squares.hpp"

namespace morse::spectral {

/// As solve_least_squares(), for a finite A. With n its shorter side, `e` has room for n numbers and `tau`
/// for 2 n. solve(B, C) does the same job for a bidiagonal B and a C that is not empty, as lalsd does.
template <class T, class Solve>
Outcome solve_unblocked(const Matrix<T>& A, const Matrix<T>& sides, Real<T>* S, Real<T> rcond, Real<T>* e,
                        T* tau, const Solve& solve)
{
    using R = Real<T>;
    const bool is_wide = A.rows < A.cols;
    const Matrix<T> X = is_wide ? A.transposed() : A;
    const Index n = X.cols;
    const R largest = largest_modulus(X);
    const R factor = normalize(X, largest);
    const Reduced<T> reduced{X, S, e, tau, tau + n, largest * factor};
    bidiagonalize<T>(reduced, true, nullptr);
    const Bidiagonal<R> B{n, S, e, is_wide ? Uplo::Lower : Uplo::Upper};

    Outcome outcome;
    if (sides.empty()) {
        outcome.info = iterate_qr<R>(B, {});
        outcome.rank = rank_of(B, rcond);
    } else {
        const auto apply = [&](const lapack::Orthogonal<T>& Q, lapack::Form form, Index end) {
            lapack::apply_one_by_one(Q, form, sides.row_range(end - Q.V.rows, Q.V.rows));
        };
        const Matrix<T> near = sides.row_range(0, A.rows);
        const R sides_factor = normalize(near, largest_modulus(near));
        apply(is_wide ? reduced.P() : reduced.Q(), lapack::Form::Adjoint, A.rows);
        outcome = solve(B, sides.row_range(0, n));
        const Index solved = outcome.rank > 0 ? n : 0;
        tile::set_to_zero(sides.row_range(solved, A.cols - solved));
        apply((is_wide ? reduced.Q() : reduced.P()).conjugated(), lapack::Form::Plain, A.cols);
        unscale_solution(sides, A.cols, factor, sides_factor);
    }
    std::transform(S, S + n, S, [factor](R value) { return value / factor; });
    return outcome;
}

} // namespace morse::spectral
