// The leaf of the recursive LU factorization for a few long columns.
#pragma once

#include <utility>

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// One pass over a pack of rows for column J: scales the previous column, which becomes part of L, subtracts
/// the earlier columns, and returns the magnitudes.
template <int J, class T, class Lanes>
MORSE_INLINE Vec<T> eliminate(T* a, Index lda, Pack<T> reciprocal, const Pack<T>* u, const Lanes& which)
{
    Pack<T> x = load(a + J * lda, which);
    if constexpr (J > 0) {
        MORSE_UNROLL
        for (int p = 0; p < J - 1; ++p) {
            x = mul_sub(load(a + p * lda, which), u[p], x);
        }
        const Pack<T> previous = mul(load(a + (J - 1) * lda, which), reciprocal);
        x = mul_sub(previous, u[J - 1], x);
        store(previous, a + (J - 1) * lda, which);
        store(x, a + J * lda, which);
    }
    return magnitude(x);
}

/// The first element of that magnitude, or 0 if there is none, which takes a NaN.
template <class T>
MORSE_INLINE Index find_magnitude(const T* x, Index count, Vec<T> wanted)
{
    Index i = 0;
    for (; i + lanes<T> < count; i += lanes<T>) {
        const auto found = hn::Eq(magnitude(load(x + i)), wanted);
        if (!hn::AllFalse(Tag<T>(), found)) {
            return i + hn::FindFirstTrue(Tag<T>(), found);
        }
    }
    const Index lane =
        hn::FindFirstTrue(Tag<T>(), hn::Eq(magnitude(load(x + i, Part<T>(count - i))), wanted));
    return lane >= 0 && i + lane < count ? i + lane : 0;
}

/// Left-looking, so that each column costs one pass over the panel and two stores.
template <class T>
class TallPanel {
public:
    TallPanel(const Matrix<T>& A, std::int32_t* ipiv) : A_(A), ipiv_(ipiv) {}

    template <int J = 0>
    MORSE_INLINE Index factor()
    {
        if constexpr (J < lu_leaf_width) {
            if (J < A_.cols) {
                pivot(J, J + update<J>());
                return factor<J + 1>();
            }
        }
        scale_last_column();
        return info_;
    }

private:
    /// Brings column J up to date, and returns where its pivot is, counting from the diagonal.
    template <int J>
    MORSE_INLINE Index update()
    {
        const Index lda = A_.col_stride;
        T above[J + 1];
        Pack<T> u[J + 1];
        MORSE_UNROLL
        for (int i = 0; i < J; ++i) {
            above[i] = A_.data[i + J * lda];
            MORSE_UNROLL
            for (int p = 0; p < i; ++p) {
                above[i] -= A_.data[i + p * lda] * above[p];
            }
            A_.data[i + J * lda] = above[i];
            u[i] = splat(above[i]);
        }
        const Pack<T> reciprocal = splat(reciprocal_);
        T* a = A_.data + J;
        const Index rows = A_.rows - J;
        Vec<T> largest = hn::Zero(Tag<T>());
        Index i = 0;
        for (; i + lanes<T> < rows; i += lanes<T>) {
            largest = hn::Max(eliminate<J>(a + i, lda, reciprocal, u, Whole{}), largest);
        }
        largest = hn::Max(eliminate<J>(a + i, lda, reciprocal, u, Part<T>(rows - i)), largest);
        return find_magnitude(a + J * lda, rows, hn::MaxOfLanes(Tag<T>(), largest));
    }

    void pivot(Index j, Index row)
    {
        ipiv_[j] = static_cast<std::int32_t>(row + 1);
        const T value = A_(row, j);
        for (Index p = 0; p < A_.cols; ++p) {
            std::swap(A_(j, p), A_(row, p));
        }
        if (has_safe_reciprocal(value)) {
            reciprocal_ = morse::reciprocal(value);
            return;
        }
        reciprocal_ = 1;
        if (value != T(0)) {
            for (Index i = j + 1; i < A_.rows; ++i) {
                A_(i, j) = divide(A_(i, j), value);
            }
        } else if (info_ == 0) {
            info_ = j + 1;
        }
    }

    void scale_last_column()
    {
        const Pack<T> reciprocal = splat(reciprocal_);
        T* a = &A_(0, A_.cols - 1);
        const Index rows = A_.rows;
        Index i = A_.cols;
        for (; i + lanes<T> <= rows; i += lanes<T>) {
            store(mul(load(a + i), reciprocal), a + i);
        }
        const Part<T> tail(rows - i);
        store(mul(load(a + i, tail), reciprocal), a + i, tail);
    }

    const Matrix<T> A_;
    std::int32_t* ipiv_;
    T reciprocal_ = 1; ///< Of the latest pivot, whose column the next pass scales.
    Index info_ = 0;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
