// Moves squares of one pack by one pack between column-major band storage and a kernel's aligned copy.
#pragma once

#include "kernels/band.hpp"
#include "kernels/register_tile.hpp"
#include "kernels/run.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// Real numbers in a pack of the copy, whose real parts precede its imaginary ones.
template <class T>
inline constexpr Index pack_reals = Index{lanes<T>} * parts<T>;

template <class T>
MORSE_INLINE Pack<T> get(const Real<T>* pack)
{
    return load_split<T>(pack, lanes<T>);
}

template <class T>
MORSE_INLINE void set(Real<T>* pack, Pack<T> x)
{
    store_split(x, pack, lanes<T>);
}

template <class T>
MORSE_INLINE void put(T x, Real<T>* at, [[maybe_unused]] Index imag_offset)
{
    at[0] = std::real(x);
    if constexpr (is_complex<T>) {
        at[imag_offset] = x.imag();
    }
}

template <class T>
MORSE_INLINE void store_first(Pack<T> x, T* to)
{
    if constexpr (is_complex<T>) {
        *to = {hn::GetLane(x.re), hn::GetLane(x.im)};
    } else {
        *to = hn::GetLane(x.re);
    }
}

/// Position i, below 2 size, in a ring.
MORSE_INLINE Index wrapped(Index i, Index size)
{
    return i < size ? i : i - size;
}

/// Calls move(c, address, lanes) for each column c of the square at (i, j), with the lanes that exist,
/// or skip(c) if none does.
template <class T, class Move, class Skip>
MORSE_INLINE void for_each_column(const Band<T>& A, Index i, Index j, const Move& move, const Skip& skip)
{
    const Index ld = A.matrix.col_stride;
    const Index rows = A.matrix.rows - i;
    const Index cols = A.matrix.cols - j;
    const Index first = j - i - A.above;
    const Index end = j - i + A.below + 1;
    T* a = A.matrix.data + i + j * ld;
    if (first + lanes<T> <= 1 && std::min({end, rows, cols}) >= lanes<T>) {
        MORSE_UNROLL
        for (int c = 0; c < lanes<T>; ++c, a = opaque(a + ld)) {
            move(c, a, Whole{});
        }
        return;
    }
    for (int c = 0; c < lanes<T>; ++c, a += ld) {
        // Even with no lanes, an access may miss the cache, or trap if it is outside the matrix.
        const Index last = std::min(end + c, rows);
        if (c < cols && std::max<Index>(first + c, 0) < std::min<Index>(last, lanes<T>)) {
            move(c, a, Part<T>(first + c, last));
        } else {
            skip(c);
        }
    }
}

template <class T>
HWY_NOINLINE void transpose_square(const Real<T>* from, Real<T>* to)
{
    MORSE_UNROLL
    for (int part = 0; part < parts<T>; ++part, from += lanes<T>, to += lanes<T>) {
        Vec<T> square[lanes<T>];
        MORSE_UNROLL
        for (int c = 0; c < lanes<T>; ++c) {
            square[c] = hn::Load(Tag<T>(), from + c * pack_reals<T>);
        }
        transpose<Real<T>>(square);
        MORSE_UNROLL
        for (int c = 0; c < lanes<T>; ++c) {
            hn::Store(square[c], Tag<T>(), to + c * pack_reals<T>);
        }
    }
}

template <class T>
MORSE_INLINE void clear_square(Real<T>* square)
{
    MORSE_UNROLL
    for (int c = 0; c < lanes<T>; ++c) {
        set(square + c * pack_reals<T>, zero<T>());
    }
}

/// Elements outside the band become zeros.
template <class T>
HWY_NOINLINE void load_square(const Band<T>& A, Index i, Index j, Real<T>* square)
{
    for_each_column(
        A, i, j,
        [=](int c, const T* a, const auto& which)
            MORSE_INLINE_LAMBDA { set(square + c * pack_reals<T>, load(a, which)); },
        [=](int c) MORSE_INLINE_LAMBDA { set(square + c * pack_reals<T>, zero<T>()); });
}

template <class T>
HWY_NOINLINE void store_square(const Real<T>* square, const Band<T>& A, Index i, Index j)
{
    for_each_column(
        A, i, j,
        [=](int c, T* a, const auto& which)
            MORSE_INLINE_LAMBDA { store(get<T>(square + c * pack_reals<T>), a, which); },
        [](int) {});
}

/// As load_square, for a copy whose packs run along rows.
template <class T>
MORSE_INLINE void load_rows(const Band<T>& A, Index i, Index j, Real<T>* square)
{
    load_square(A, i, j, square);
    transpose_square<T>(square, square);
}

template <class T>
MORSE_INLINE void store_rows(const Real<T>* square, const Band<T>& A, Index i, Index j)
{
    alignas(64) Real<T> columns[lanes<T> * pack_reals<T>];
    transpose_square<T>(square, columns);
    store_square(columns, A, i, j);
}

/// Calls a method of the window for each piece.
template <auto Method, class Window>
MORSE_INLINE void share(const Sharing& sharing, const Window* window)
{
    if (sharing.most_pieces == 1) {
        (window->*Method)(0, 1);
        return;
    }
    sharing.run(
        sharing.threads,
        [](const void* self, int piece, int pieces) {
            (static_cast<const Window*>(self)->*Method)(piece, pieces);
        },
        window);
}

/// Enough to cover the latency of memory when a column takes the least time.
inline constexpr Index columns_ahead = 24;

template <class T>
MORSE_INLINE void prefetch_column(const Band<T>& A, Index j)
{
    const char* const column =
        reinterpret_cast<const char*>(A.matrix.data + j * (A.matrix.col_stride + 1) - A.above);
    for (Index byte = 0; byte < (A.above + A.below + 1) * Index{sizeof(T)}; byte += 64) {
        __builtin_prefetch(column + byte);
    }
}

/// Fetches some columns of a band into the cache, a little at each step of a product.
class ColumnPrefetch {
public:
    template <class T>
    MORSE_INLINE ColumnPrefetch(const Band<T>& A, Index j, Index cols, Index steps)
    {
        const Index ld = A.matrix.col_stride + 1;
        next_ = reinterpret_cast<const char*>(A.matrix.data + j * ld - A.above);
        pace_ = std::min<Index>(64, ceil_div(cols * ld * Index{sizeof(T)}, std::max<Index>(steps, 1)));
        // What the steps will not reach is fetched now, unless most of it is padding.
        const char* const end = next_ + cols * std::min(ld, 2 * (A.below + A.above)) * Index{sizeof(T)};
        for (; next_ + steps * pace_ < end; next_ += 64) {
            __builtin_prefetch(next_, 0, 2);
        }
    }

    MORSE_INLINE void step()
    {
        __builtin_prefetch(next_, 0, 2);
        next_ += pace_;
    }

private:
    const char* next_ = nullptr;
    Index pace_ = 0;
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
