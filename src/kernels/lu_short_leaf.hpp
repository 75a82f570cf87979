// The leaf of the recursive LU factorization for columns of a few vectors.
#pragma once

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/scratch.hpp"
#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Right-looking, on an aligned copy whose rows stay where they are until it is written back: a swap would
/// make the next vector load wait for its scalar stores.
template <class T, int Packs>
class ShortPanel {
public:
    MORSE_INLINE ShortPanel(const Matrix<T>& A, std::int32_t* ipiv) : m_(A.rows), n_(A.cols), ipiv_(ipiv)
    {
        const Part<T> last(m_ - (Packs - 1) * lanes<T>);
        const T* a = A.data;
        for (Index j = 0; j < n_; ++j, a += A.col_stride) {
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                set(j, v, v + 1 < Packs ? load(a + v * lanes<T>) : load(a + v * lanes<T>, last));
            }
        }
        for (int i = 0; i < height; ++i) {
            row_at_[i] = place_of_[i] = static_cast<unsigned char>(i);
        }
    }

    /// Returns false at a pivot that needs care: zero, NaN, or with no safe reciprocal.
    MORSE_INLINE bool factor()
    {
        Mask unused[Packs];
        Pack<T> column[Packs];
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            unused[v] = hn::Lt(row_numbers(v), hn::Set(Tag<T>(), static_cast<Real<T>>(m_)));
            column[v] = get(0, v);
        }
        for (Index j = 0; j < n_; ++j) {
            const Index row = find_pivot(column, unused);
            if (row < 0 || !has_safe_reciprocal(element(row, j))) {
                return false;
            }
            const Pack<T> scale = splat(reciprocal(element(row, j)));
            Pack<T> multipliers[Packs];
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                unused[v] = hn::AndNot(hn::Eq(row_numbers(v), hn::Set(Tag<T>(), static_cast<Real<T>>(row))),
                                       unused[v]);
                multipliers[v] = mul(choose<T>(unused[v], column[v], zero<T>()), scale);
                set(j, v, choose<T>(unused[v], multipliers[v], column[v]));
            }
            if (j + 1 < n_) {
                update(j + 1, row, multipliers, unused, column);
            }
            for (Index l = j + 2; l < n_; ++l) {
                Pack<T> later[Packs];
                update(l, row, multipliers, unused, later);
            }
            note_swap(j, row);
        }
        return true;
    }

    MORSE_INLINE void copy_to(const Matrix<T>& A)
    {
        const Index lda = A.col_stride;
        for (Index i = 0; i < m_; ++i) {
            const Index row = row_at_[i];
            T* a = A.data + i;
#pragma GCC unroll 4
            for (Index j = 0; j < n_; ++j) {
                a[j * lda] = element(row, j);
            }
        }
    }

private:
    using Mask = hn::Mask<Tag<T>>;
    static constexpr int height = Packs * lanes<T>;

    static MORSE_INLINE Vec<T> row_numbers(int v)
    {
        static constexpr auto numbers = [] {
            std::array<Real<T>, height> list{};
            std::iota(list.begin(), list.end(), Real<T>(0));
            return list;
        }();
        return hn::LoadU(Tag<T>(), numbers.data() + v * lanes<T>);
    }

    /// The unused row of largest magnitude that LAPACK would meet first; negative if a NaN hides it.
    MORSE_INLINE Index find_pivot(const Pack<T> (&column)[Packs], const Mask (&unused)[Packs]) const
    {
        Vec<T> sizes[Packs];
        Vec<T> largest = hn::Zero(Tag<T>());
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            sizes[v] = hn::IfThenElseZero(unused[v], magnitude(column[v]));
            largest = v == 0 ? sizes[v] : hn::Max(sizes[v], largest);
        }
        largest = hn::MaxOfLanes(Tag<T>(), largest);
        std::uint64_t found = 0;
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            found |= bits_of<T>(hn::And(hn::Eq(sizes[v], largest), unused[v])) << (v * lanes<T>);
        }
        Index first = found == 0 ? -1 : std::countr_zero(found);
        while ((found &= found - 1) != 0) {
            const Index tied = std::countr_zero(found);
            first = place_of_[tied] < place_of_[first] ? tied : first;
        }
        return first;
    }

    MORSE_INLINE void update(Index l, Index row, const Pack<T> (&multipliers)[Packs],
                             const Mask (&unused)[Packs], Pack<T> (&result)[Packs])
    {
        const Pack<T> u = splat_split<T>(at(row, l), height);
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            const Pack<T> old = get(l, v);
            result[v] = choose<T>(unused[v], mul_sub(multipliers[v], u, old), old);
            set(l, v, result[v]);
        }
    }

    MORSE_INLINE void note_swap(Index j, Index row)
    {
        const unsigned char place = place_of_[row];
        ipiv_[j] = place + 1;
        place_of_[row_at_[j]] = place;
        std::swap(row_at_[j], row_at_[place]);
    }

    MORSE_INLINE Real<T>* at(Index i, Index j)
    {
        return reinterpret_cast<Real<T>*>(buffer_.data() + j * height) + i;
    }
    MORSE_INLINE Pack<T> get(Index j, int v)
    {
        return load_split<T>(at(v * lanes<T>, j), height);
    }
    MORSE_INLINE void set(Index j, int v, Pack<T> x)
    {
        store_split(x, at(v * lanes<T>, j), height);
    }

    MORSE_INLINE T element(Index i, Index j)
    {
        return element_at<T>(at(i, j), height);
    }

    StackBuffer<T, height * std::min<Index>(height, short_lu_width)> buffer_;
    const Index m_;
    const Index n_;
    std::int32_t* ipiv_;
    unsigned char row_at_[height];   ///< Which row of the copy the swaps have brought to each place.
    unsigned char place_of_[height]; ///< The reverse, for unused rows.
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
