// The leaf of the recursive Cholesky factorization.
#pragma once

#include "core/scratch.hpp"
#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// An aligned copy of a lower triangle, as one sliver, with zeros above the diagonal.
template <class T>
class LowerTriangle {
public:
    MORSE_INLINE explicit LowerTriangle(const Matrix<T>& A) : n_(A.rows) { copy<false>(A); }

    /// Right-looking, so that the updates hide behind each column's square root and division. The next pivot
    /// is updated on its own, which keeps the trip through memory off that chain.
    MORSE_INLINE Index factor(Real<T>* diagonal)
    {
        Vec<T> pivot = hn::Set(Tag<T>(), *at(0, 0));
        for (Index j = 0; j < n_; ++j) {
            diagonal[j] = hn::GetLane(pivot);
            if (!std::isgreater(diagonal[j], Real<T>(0))) {
                return j + 1;
            }
            diagonal[j] = std::sqrt(diagonal[j]);
            if (j + 1 < n_) {
                const Vec<T> scale = hn::Set(Tag<T>(), 1 / diagonal[j]);
                const Pack<T> next = mul_real(element(j + 1, j), scale);
                pivot = mul_sub<true>(next, next, element(j + 1, j + 1)).re;
                eliminate(j, scale);
            }
        }
        return 0;
    }

    MORSE_INLINE void copy_to(const Matrix<T>& A) { copy<true>(A); }

private:
    static constexpr Index width = cholesky_leaf_order;

    static MORSE_INLINE Index pack_of(Index i) { return i & -Index{lanes<T>}; }

    MORSE_INLINE void eliminate(Index j, Vec<T> scale)
    {
        for (Index i = pack_of(j + 1); i < n_; i += lanes<T>) {
            // Lanes above the diagonal would grow, and might overflow.
            const auto above = first_lanes<T>(j + 1 - i);
            const Pack<T> below = mul_real(choose<T>(above, zero<T>(), get(i, j)), scale);
            set(i, j, below);
            const Index end = std::min(n_, i + lanes<T>);
            for (Index l = j + 1; l < end; ++l) {
                set(i, l, mul_sub<true>(below, element(l, j), get(i, l)));
            }
        }
    }

    template <bool Back>
    MORSE_INLINE void copy(const Matrix<T>& A)
    {
        T* const data = A.data;
        if (A.row_stride != 1) {
            for (Index i = 0; i < n_; i += lanes<T>) {
                for (Index j = 0; j <= i; j += lanes<T>) {
                    copy_transposing<Back>(data + i * A.row_stride + j, A.row_stride, i, j);
                }
            }
            return;
        }
        const Index lda = A.col_stride;
        for (Index i = 0; i < n_; i += lanes<T>) {
            for (Index j = 0; j < std::min(n_, i + lanes<T>); ++j) {
                const Part<T> inside(j - i, n_ - i);
                Back ? store(get(i, j), data + i + j * lda, inside)
                     : set(i, j, load(data + i + j * lda, inside));
            }
        }
    }

    /// The square at (i, j), whose rows are contiguous in the matrix.
    template <bool Back>
    MORSE_INLINE void copy_transposing(T* a, Index lda, Index i, Index j)
    {
        Pack<T> square[lanes<T>];
        MORSE_UNROLL
        for (int r = 0; r < lanes<T>; ++r) {
            if constexpr (Back) {
                square[r] = get(i, j + r);
            } else {
                square[r] = i + r < n_ ? load(a + r * lda, Part<T>(i + r + 1 - j)) : zero<T>();
            }
        }
        transpose_packs(square);
        MORSE_UNROLL
        for (int r = 0; r < lanes<T>; ++r) {
            if constexpr (!Back) {
                set(i, j + r, square[r]);
            } else if (i + r < n_) {
                store(square[r], a + r * lda, Part<T>(i + r + 1 - j));
            }
        }
    }

    MORSE_INLINE Real<T>* at(Index i, Index j)
    {
        return reinterpret_cast<Real<T>*>(buffer_.data() + j * width) + i;
    }
    MORSE_INLINE Pack<T> element(Index i, Index j) { return splat_split<T>(at(i, j), width); }
    MORSE_INLINE Pack<T> get(Index i, Index j) { return load_split<T>(at(i, j), width); }
    MORSE_INLINE void set(Index i, Index j, Pack<T> x) { store_split(x, at(i, j), width); }

    StackBuffer<T, width * width> buffer_;
    const Index n_;
};

template <class T>
Index cholesky(const Matrix<T>& A)
{
    Real<T> diagonal[cholesky_leaf_order];
    LowerTriangle<T> L(A);
    const Index info = L.factor(diagonal);
    L.copy_to(A);
    for (Index j = 0; j < (info == 0 ? A.rows : info); ++j) {
        A(j, j) = diagonal[j];
    }
    return info;
}

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
