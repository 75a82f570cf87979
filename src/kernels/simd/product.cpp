// The matrix product of a block, by register tiles.
#include <array>
#include <utility>

#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// What beta does to C, decided outside the unrolled code.
enum class Beta : unsigned char { Zero, One, Other };

template <class T>
MORSE_INLINE Beta classify(T beta)
{
    return beta == T(0) ? Beta::Zero : (beta == T(1) ? Beta::One : Beta::Other);
}

template <class T, class Lanes>
MORSE_INLINE Pack<T> combine(Pack<T> sum, Pack<T> alpha, Beta kind, T beta, const T* c, const Lanes& which)
{
    if (kind == Beta::Zero) {
        return mul_add(sum, alpha, zero<T>());
    }
    const Pack<T> old = load(c, which);
    return mul_add(sum, alpha, kind == Beta::One ? old : mul(old, splat(beta)));
}

template <Beta Kind, class T, int Packs, int Cols>
MORSE_INLINE void combine_tile(RegisterTile<T, Packs, Cols>& tile, const BlockProduct<T>& product, const T* c,
                               const Part<T>& last)
{
    const Pack<T> alpha = splat(product.alpha);
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + product.ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            Pack<T>& sum = tile.at[j][v];
            sum = v + 1 < Packs ? combine(sum, alpha, Kind, product.beta, c + v * lanes<T>, Whole{})
                                : combine(sum, alpha, Kind, product.beta, c + v * lanes<T>, last);
        }
    }
}

/// All loads come first: in a small C each would wait for the masked store that spans its address.
template <class T, int Packs, int Cols>
MORSE_INLINE void write_tile(RegisterTile<T, Packs, Cols>& tile, const BlockProduct<T>& product, Beta beta,
                             T* c, const Part<T>& last)
{
    switch (beta) {
    case Beta::Zero:
        combine_tile<Beta::Zero>(tile, product, c, last);
        break;
    case Beta::One:
        combine_tile<Beta::One>(tile, product, c, last);
        break;
    case Beta::Other:
        combine_tile<Beta::Other>(tile, product, c, last);
    }
    const Index ldc = product.ldc;
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs - 1; ++v) {
            store(tile.at[j][v], c + v * lanes<T>);
        }
        store(tile.at[j][Packs - 1], c + (Packs - 1) * lanes<T>, last);
    }
}

template <class T, int Packs, int Cols>
MORSE_INLINE void load_tile(RegisterTile<T, Packs, Cols>& tile, T factor, const T* c, Index ldc,
                            const Part<T>& last)
{
    MORSE_UNROLL
    for (int j = 0; j < Cols; ++j, c = opaque(c + ldc)) {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            tile.at[j][v] =
                mul(v + 1 < Packs ? load(c + v * lanes<T>) : load(c + v * lanes<T>, last), splat(factor));
        }
    }
}

template <class T, int Packs, bool IsPacked>
MORSE_INLINE void load_column(const Real<T>* a, const Part<T>& last, Pack<T> (&column)[Packs])
{
    if constexpr (IsPacked) {
        load_sliver_column<T>(a, column);
    } else {
        const T* elements = reinterpret_cast<const T*>(a);
        MORSE_UNROLL
        for (int v = 0; v < Packs - 1; ++v) {
            column[v] = load(elements + v * lanes<T>);
        }
        column[Packs - 1] = load(elements + (Packs - 1) * lanes<T>, last);
    }
}

template <class T, int Packs>
MORSE_INLINE void prefetch_column(const T* c)
{
    constexpr int bytes = Packs * lanes<T> * sizeof(T);
    MORSE_UNROLL
    for (int offset = 0; offset < bytes; offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(c) + offset, 1);
    }
    __builtin_prefetch(reinterpret_cast<const char*>(c) + bytes - 1, 1);
}

/// Memory that is brought into the level 2 cache at an even pace, a `step` for every four of the depth.
struct Prefetch {
    const char* next;
    Index step;
};

/// `count` tiles, one below another, of `rows` rows each.
template <class T>
struct TileColumn {
    const Real<T>* A;
    const Real<T>* B;
    T* C;
    Index rows;
    Index count;
    const Prefetch& upcoming;
};

template <class T, int Packs, int Cols, bool IsPacked, bool ConjugateB>
void multiply_tiles(const BlockProduct<T>& product, const TileColumn<T>& tiles)
{
    constexpr bool is_main_kernel = IsPacked && Packs == tile_packs<T> && Cols == tile_cols<T>;
    const Part<T> last(tiles.rows - (Packs - 1) * lanes<T>);
    const Index a_step = IsPacked ? tile_rows<T> * parts<T> : product.A.depth_stride;
    const Index b_step = product.B.depth_stride;
    const Index b_stride = product.B.row_stride;
    const Index b_imag = product.B.imag_offset;
    const Beta beta = classify(product.beta);
    // A short real update subtracts term by term, as a triangular solve does. A solve that is split in two
    // around it then gives the same bits as a whole one, which netlib's test of the RFP solver relies on.
    const bool starts_from_C =
        !is_complex<T> && product.depth <= 32 && product.alpha == T(-1) && beta != Beta::Zero;
    const char* upcoming = tiles.upcoming.next;
    for (Index i = 0; i < tiles.count; ++i) {
        T* C = tiles.C + i * tile_rows<T>;
        RegisterTile<T, Packs, Cols> tile;
        if (starts_from_C) {
            load_tile(tile, -product.beta, C, product.ldc, last);
        } else {
            tile.clear();
        }
        const Real<T>* a = tiles.A + i * product.A.sliver_stride;
        const Real<T>* b = tiles.B;
        const auto step = [&]() HWY_ATTR __attribute__((always_inline))
        {
            Pack<T> column[Packs];
            load_column<T, Packs, IsPacked>(a, last, column);
            tile.template add_outer_product<ConjugateB, false>(column, b, b_stride, b_imag);
            a += a_step;
            b = opaque(b + b_step);
        };
        Index left = product.depth;
        if constexpr (is_main_kernel) {
            const T* next_tile = i + 1 < tiles.count ? C + tile_rows<T> : tiles.C + Cols * product.ldc;
            for (int j = 0; j < Cols && left > 0; ++j, --left, next_tile += product.ldc) {
                prefetch_column<T, Packs>(next_tile);
                step();
            }
            for (const Index pace = tiles.upcoming.step; left >= 4; left -= 4, upcoming += pace) {
                __builtin_prefetch(upcoming, 0, 2);
                MORSE_UNROLL
                for (int repeat = 0; repeat < 4; ++repeat) {
                    step();
                }
            }
        }
        for (; left > 0; --left) {
            step();
        }
        write_tile(tile, product, starts_from_C ? Beta::Zero : beta, C, last);
    }
}

template <class T>
using TileKernel = void (*)(const BlockProduct<T>&, const TileColumn<T>&);

template <class T>
constexpr int tile_shapes = tile_packs<T>* tile_cols<T>;

/// Indexed by conjugation, packing, packs and columns, from the slowest to the fastest.
template <class T, int... I>
constexpr std::array<TileKernel<T>, sizeof...(I)> list_kernels(std::integer_sequence<int, I...> /*indices*/)
{
    return {multiply_tiles<T, I / tile_cols<T> % tile_packs<T> + 1, I % tile_cols<T> + 1,
                           I / tile_shapes<T> % 2 == 1, I / tile_shapes<T> / 2 == 1>...};
}

template <class T>
constexpr auto
    tile_kernels = list_kernels<T>(std::make_integer_sequence<int, tile_shapes<T> * 2 * parts<T>>());

/// A few columns of the product, which share one sliver of B.
template <class T>
struct Strip {
    const BlockProduct<T>& product;
    const Real<T>* B;
    Index first_col;
    Index cols;
    Prefetch upcoming;

    MORSE_INLINE TileKernel<T> kernel(Index rows) const
    {
        const int variant = (is_complex<T> && product.B.conj ? 2 : 0) + (product.A.is_packed ? 1 : 0);
        return tile_kernels<T>[variant * tile_shapes<T> + (rows - 1) / lanes<T> * tile_cols<T> + cols - 1];
    }

    MORSE_INLINE const Real<T>* a_at(Index i) const
    {
        return product.A.data + i / tile_rows<T> * product.A.sliver_stride +
               i % tile_rows<T> * product.A.row_stride;
    }

    MORSE_INLINE T* c_at(Index i) const { return product.C + i + first_col * product.ldc; }

    /// Rows [first, end), where `first` starts a sliver.
    MORSE_INLINE void multiply(Index first, Index end) const
    {
        const Index count = (end - first) / tile_rows<T>;
        if (count > 0) {
            kernel(tile_rows<T>)(product, {a_at(first), B, c_at(first), tile_rows<T>, count, upcoming});
            first += count * tile_rows<T>;
        }
        if (first < end) {
            kernel(end - first)(product, {a_at(first), B, c_at(first), end - first, 1, upcoming});
        }
    }

    /// Rows [first, end) of one sliver, which the diagonal crosses. `aside` is the product with a spare C.
    void multiply_across_diagonal(const BlockProduct<T>& aside, Index first, Index end) const
    {
        const auto for_each_pack = [&](const auto& visit) HWY_ATTR {
            for (Index j = 0; j < cols; ++j) {
                const Index top = product.shape.first_row(first_col + j, end);
                const Index bottom = product.shape.end_row(first_col + j, end);
                for (Index i = first; i < end; i += lanes<T>) {
                    visit(c_at(i) + j * product.ldc, aside.C + (i - first) + j * aside.ldc,
                          Part<T>(top - i, bottom - i));
                }
            }
        };
        if (product.beta != T(0)) {
            for_each_pack([](T* c, T* spare, const Part<T>& inside)
                              HWY_ATTR { store(load(c, inside), spare); });
        }
        kernel(end - first)(aside, {a_at(first), B, aside.C, end - first, 1, upcoming});
        for_each_pack([](T* c, T* spare, const Part<T>& inside) HWY_ATTR { store(load(spare), c, inside); });
    }

    void multiply_triangle(const BlockProduct<T>& aside) const
    {
        const Shape& shape = product.shape;
        const Index last_col = first_col + cols - 1;
        const Index end = shape.end_row(last_col, product.m);
        // The rows that every column of the strip has.
        const Index common_first = shape.first_row(last_col, product.m);
        const Index common_end = shape.end_row(first_col, product.m);
        if (shape.first_row(first_col, product.m) == end) {
            return;
        }
        for (Index i = shape.first_row(first_col, product.m) / lanes<T> * lanes<T>; i < end;) {
            Index next = std::min(end, (i / tile_rows<T> + 1) * tile_rows<T>);
            if (i < common_first || next > common_end) {
                multiply_across_diagonal(aside, i, next);
            } else {
                if (i % tile_rows<T> == 0) {
                    next = common_end == end ? end : common_end / tile_rows<T> * tile_rows<T>;
                }
                multiply(i, next);
            }
            i = next;
        }
    }
};

template <class T, class Visit>
MORSE_INLINE void for_each_strip(const BlockProduct<T>& product, const Visit& visit)
{
    const Factor<T>& B = product.B;
    const Real<T>* sliver = B.data;
    Prefetch upcoming{reinterpret_cast<const char*>(sliver), 0};
    Index bytes_per_strip = 0;
    if (product.upcoming_size > 0) {
        bytes_per_strip = product.upcoming_size * Index{sizeof(T)} / product.n * tile_cols<T>;
        upcoming = {
            reinterpret_cast<const char*>(product.upcoming),
            std::min<Index>(64, ceil_div(4 * bytes_per_strip,
                                         std::max<Index>(1, product.m / tile_rows<T>) * product.depth) +
                                    1)};
    }
    for (Index j = 0, lane = 0; j < product.n;
         j += tile_cols<T>, lane += tile_cols<T>, upcoming.next += bytes_per_strip) {
        if (lane == B.width) {
            lane = 0;
            sliver += B.sliver_stride;
        }
        visit(Strip<T>{product, sliver + lane * B.row_stride, j, std::min<Index>(tile_cols<T>, product.n - j),
                       upcoming});
    }
}

template <class T>
HWY_NOINLINE void multiply_triangle(const BlockProduct<T>& product)
{
    StackBuffer<T, tile_rows<T> * tile_cols<T>> buffer;
    BlockProduct<T> aside = product;
    aside.C = buffer.data();
    aside.ldc = tile_rows<T>;
    for_each_strip(product, [&](const Strip<T>& strip) HWY_ATTR { strip.multiply_triangle(aside); });
}

template <class T>
void multiply(const BlockProduct<T>& product)
{
    if (product.shape.is_triangle) {
        multiply_triangle(product);
    } else {
        for_each_strip(product, [&](const Strip<T>& strip) HWY_ATTR { strip.multiply(0, product.m); });
    }
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(ProductKernels<T>& kernels)
{
    kernels = {.tile_rows = tile_rows<T>,
               .tile_cols = tile_cols<T>,
               .right_width = std::max(tile_cols<T>, lanes<T>),
               .depth_block = (vector_registers == 32 ? 384 : 256) / parts<T>,
               .multiply = multiply<T>};
}

template void fill(ProductKernels<float>&);
template void fill(ProductKernels<double>&);
template void fill(ProductKernels<ComplexFloat>&);
template void fill(ProductKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
