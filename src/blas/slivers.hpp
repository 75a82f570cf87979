// Triangular solves and products that take a few rows at a time through packed form.
#pragma once

#include "core/view.hpp"

namespace morse::blas {

/// A triangle that acts on matrices from the right.
template <class T>
class RightTriangle {
public:
    enum class Action : unsigned char { Solve, Multiply };

    /// `diagonal` is room for as many elements as A has rows.
    RightTriangle(Action action, Uplo uplo, Diag diag, const Matrix<const T>& A, T* diagonal);

    /// X = alpha X A^-1 or alpha X A, as X's `conj` means it. Each sliver passes through `memory`, which
    /// then moves on by `stride` elements: 0 reuses it, and a sliver's size keeps the packed result.
    void apply(T alpha, const Matrix<T>& X, T* memory, Index stride) const;

private:
    void substitute(T alpha, const Matrix<T>& X) const;

    Matrix<const T> U_; ///< A, with rows and columns reversed if it is lower.
    const T* diagonal_ = nullptr;
    Action action_;
    bool is_reversed_;
    bool must_divide_ = false; ///< Some reciprocal would overflow or underflow.
};

} // namespace morse::blas
