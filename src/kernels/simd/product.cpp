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

/// What a strip of tiles brings into the cache, for later.
template <class T>
struct Prefetch {
    const char* packed; ///< Moves on by `pace` bytes for every four steps of the depth.
    Index pace;
    const T* source; ///< Unless null, a patch of the strip's own shape.
    Index source_stride;
};

/// `count` tiles, one below another, of `rows` rows each.
template <class T>
struct TileColumn {
    const Real<T>* A;
    const Real<T>* B;
    T* C;
    Index rows;
    Index count;
    const Prefetch<T>& upcoming;
};

template <class T, int Packs, int Cols, bool IsPacked, bool ConjugateB>
void multiply_tiles(const BlockProduct<T>& product, const TileColumn<T>& tiles)
{
    constexpr bool is_main_kernel = IsPacked && 2 * Packs > tile_packs<T> && Cols == tile_cols<T>;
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
    const char* upcoming = tiles.upcoming.packed;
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
            // One column of the next tile at a time: all at once would crowd out the loads of A.
            const Index pace = tiles.upcoming.pace;
            const Index quads_per_column = left / (4 * Cols);
            for (int j = Cols - 1; j >= 0; --j, next_tile += product.ldc) {
                prefetch_column<T, Packs>(next_tile);
                if (tiles.upcoming.source != nullptr) {
                    prefetch_column<T, Packs>(tiles.upcoming.source + i * tile_rows<T> +
                                              j * tiles.upcoming.source_stride);
                }
                for (Index quads = j > 0 ? quads_per_column : left / 4; quads > 0;
                     --quads, left -= 4, upcoming += pace) {
                    __builtin_prefetch(upcoming, 0, 2);
                    MORSE_UNROLL
                    for (int repeat = 0; repeat < 4; ++repeat) {
                        step();
                    }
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

template <class T>
MORSE_INLINE TileKernel<T> kernel_for(const BlockProduct<T>& product, Index rows, Index cols)
{
    const std::size_t variant = (is_complex<T> && product.B.conj ? 2 : 0) + (product.A.is_packed ? 1 : 0);
    const std::size_t packs_less_one = static_cast<std::size_t>(rows - 1) / lanes<T>;
    return tile_kernels<T>[variant * tile_shapes<T> + packs_less_one * tile_cols<T> +
                           static_cast<std::size_t>(cols - 1)];
}

/// A few columns of the product, which share one sliver of B.
template <class T>
struct Strip {
    const BlockProduct<T>& product;
    const Real<T>* B;
    Index first_col;
    Index cols;
    const Prefetch<T>& upcoming;

    MORSE_INLINE TileKernel<T> kernel(Index rows) const { return kernel_for(product, rows, cols); }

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

/// Spreads the product's wishes evenly over its strips, but leaves the source to the last ones, so that it is
/// still in the cache when it is packed.
template <class T>
class PrefetchPlan {
public:
    MORSE_INLINE explicit PrefetchPlan(const BlockProduct<T>& product)
        : upcoming_(product.upcoming), rows_(product.m)
    {
        if (upcoming_ != nullptr) {
            const Index steps = std::max<Index>(1, product.m / tile_rows<T>) * product.depth;
            bytes_per_strip_ = upcoming_->packed_size * Index{sizeof(T)} / product.n * tile_cols<T>;
            pace_ = std::min<Index>(64, ceil_div(4 * bytes_per_strip_, steps) + 1);
            strips_per_run_ = ceil_div(upcoming_->source.rows, rows_);
            first_source_strip_ =
                std::max<Index>(0, product.n / tile_cols<T> -
                                       strips_per_run_ * ceil_div(upcoming_->source.cols, tile_cols<T>));
        }
    }

    MORSE_INLINE Prefetch<T> of_strip(Index strip) const
    {
        if (upcoming_ == nullptr) {
            return {reinterpret_cast<const char*>(this), 0, nullptr, 0};
        }
        const Matrix<const T>& source = upcoming_->source;
        const Index patch = strip - first_source_strip_;
        const bool has_patch = patch >= 0 && !source.empty();
        return {
            reinterpret_cast<const char*>(upcoming_->packed) + strip * bytes_per_strip_, pace_,
            has_patch
                ? source.block(patch % strips_per_run_ * rows_, patch / strips_per_run_ * tile_cols<T>, 0, 0)
                      .data
                : nullptr,
            source.col_stride};
    }

private:
    const Upcoming<T>* upcoming_;
    Index rows_;
    Index bytes_per_strip_ = 0;
    Index pace_ = 0;
    Index strips_per_run_ = 0;
    Index first_source_strip_ = 0;
};

template <class T, class Visit>
MORSE_INLINE void for_each_strip(const BlockProduct<T>& product, const Visit& visit)
{
    const Factor<T>& B = product.B;
    const Real<T>* sliver = B.data;
    const PrefetchPlan<T> plan(product);
    for (Index j = 0, lane = 0; j < product.n; j += tile_cols<T>, lane += tile_cols<T>) {
        if (lane == B.width) {
            lane = 0;
            sliver += B.sliver_stride;
        }
        visit(Strip<T>{product, sliver + lane * B.row_stride, j, std::min<Index>(tile_cols<T>, product.n - j),
                       plan.of_strip(j / tile_cols<T>)});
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
HWY_NOINLINE void multiply_rectangle(const BlockProduct<T>& product)
{
    for_each_strip(product, [&](const Strip<T>& strip) HWY_ATTR { strip.multiply(0, product.m); });
}

/// A small product of unpacked factors, whose tiles can start anywhere: they are made equal, so that none is
/// too thin to keep the arithmetic units busy.
template <class T>
HWY_NOINLINE void multiply_in_even_tiles(const BlockProduct<T>& product)
{
    const Prefetch<T> nothing{reinterpret_cast<const char*>(product.C), 0, nullptr, 0};
    const auto m = static_cast<std::size_t>(product.m);
    Index whole = static_cast<Index>(m / tile_rows<T>);
    Index rest = static_cast<Index>(m % tile_rows<T>);
    // A lone pack at the bottom borrows one from the tile above.
    const bool borrows =
        tile_packs<T> > 2 && !product.A.is_packed && whole > 0 && rest > 0 && rest <= lanes<T>;
    const Index middle = borrows ? tile_rows<T> - lanes<T> : 0;
    whole -= borrows ? 1 : 0;
    rest += borrows ? lanes<T> : 0;
    const Real<T>* A_rest = product.A.data + whole * product.A.sliver_stride;
    for (Index j = 0, cols = 0; j < product.n; j += cols) {
        const Index left = product.n - j;
        cols = left >= 2 * tile_cols<T> ? tile_cols<T> : (left > tile_cols<T> ? (left + 1) / 2 : left);
        const Real<T>* B = product.B.data + j * product.B.row_stride;
        T* C = product.C + j * product.ldc;
        if (whole > 0) {
            kernel_for(product, tile_rows<T>, cols)(product,
                                                    {product.A.data, B, C, tile_rows<T>, whole, nothing});
            C += whole * tile_rows<T>;
        }
        if (borrows) {
            kernel_for(product, middle, cols)(product, {A_rest, B, C, middle, 1, nothing});
        }
        if (rest > 0) {
            kernel_for(product, rest, cols)(product,
                                            {A_rest + middle * parts<T>, B, C + middle, rest, 1, nothing});
        }
    }
}

template <class T>
void multiply(const BlockProduct<T>& product)
{
    if (product.shape.is_triangle) {
        multiply_triangle(product);
    } else if (product.m <= tile_rows<T> && product.n <= tile_cols<T>) {
        const Prefetch<T> nothing{reinterpret_cast<const char*>(product.C), 0, nullptr, 0};
        kernel_for(product, product.m,
                   product.n)(product, {product.A.data, product.B.data, product.C, product.m, 1, nothing});
    } else if (!product.B.is_packed && product.upcoming == nullptr) {
        multiply_in_even_tiles(product);
    } else {
        multiply_rectangle(product);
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
               .depth_block = (vector_registers == 32 ? 3072 : 2048) / sizeof(T),
               .multiply = multiply<T>};
}

template void fill(ProductKernels<float>&);
template void fill(ProductKernels<double>&);
template void fill(ProductKernels<ComplexFloat>&);
template void fill(ProductKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
