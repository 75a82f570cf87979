// The job of gesvd and gesdd. It works on the tall view X of a matrix, as X = L S R^T. So L and R are U and
// VT^T, or the reverse.
#pragma once

#include "spectral/singular/drivers.hpp"
#include "spectral/singular/factors.hpp"
#include "spectral/singular/vectors.hpp"

namespace morse::spectral {

/// Whether the rows or the columns shrink. Then one stage keeps more digits of the small values than two.
template <class T>
bool is_graded(const Matrix<T>& X)
{
    const Real<T> last =
        std::min(largest_modulus(X.row_range(X.rows - 1, 1)), largest_modulus(X.col_range(X.cols - 1, 1)));
    return last < largest_modulus(X) / 1024;
}

template <class T>
class Decomposition {
public:
    using R = Real<T>;

    Decomposition(Parts<T>& memory, const Matrix<T>& X, R* S, R* e, const Matrix<T>& left,
                  const Matrix<T>& right, Accuracy accuracy)
        : n_(X.cols), e_(e), accuracy_(accuracy), factors_(X, S, needs(X, left, right, accuracy), memory),
          left_(memory, X, left, factors_.rows_set_aside()), right_(memory, X, right, n_)
    {
        if (!left.empty() || !right.empty()) {
            factors_.take_room(memory, left.cols);
        }
    }

    Outcome run(R factor, R largest)
    {
        factors_.run(accuracy_ == Accuracy::Relative ? "gesvd" : "gesdd", largest);
        if (factors_.has_failed()) {
            return {Ending::Finished, factors_.info(0)};
        }
        const Bidiagonal<R> B = factors_.bidiagonal();
        const Index unconverged = bidiagonal_svd<R>(
            B, {real_corner(left_.C, n_)}, {real_corner(right_.C, n_)}, accuracy_, factors_.merge_room());
        for (Index i = 0; factor != 1 && i < n_; ++i) {
            B.d[i] /= factor;
        }
        for (Index i = 0; e_ != nullptr && i + 1 < n_; ++i) {
            e_[i] = unconverged > 0 ? B.e[i] / factor : 0;
        }
        if (!right_.C.empty()) {
            adopt_corner(right_.C, n_);
            factors_.transform_right(right_.C);
        }
        if (!left_.C.empty()) {
            adopt_corner(left_.C, n_);
            factors_.finish_left(left_);
        }
        right_.move_home();
        return {Ending::Finished, factors_.info(unconverged)};
    }

private:
    static typename Factors<T>::Needs needs(const Matrix<T>& X, const Matrix<T>& left, const Matrix<T>& right,
                                            Accuracy accuracy)
    {
        const bool has_left = !left.empty();
        const bool has_right = !right.empty();
        const bool replaces_x = has_left && left.data == X.data;
        const Index width =
            best_width<T>(Factors<T>::rows_reduced(X, replaces_x), X.cols, has_left || has_right);
        const bool is_in_place = replaces_x || (has_right && right.data == X.data);
        // Two copies' worth of memory does not hold both a second stage and the vectors.
        const bool is_cramped = is_in_place && settings().tile_size == 0;
        const bool is_ruled_out =
            width > 1 && (is_cramped || (accuracy == Accuracy::Relative && is_graded(X)));
        return {has_left, has_right, replaces_x, is_ruled_out ? 1 : width};
    }

    Index n_;
    R* e_;
    Accuracy accuracy_;
    Factors<T> factors_;
    Vectors<T> left_;
    Vectors<T> right_;
};

} // namespace morse::spectral
