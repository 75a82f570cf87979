// The matrix product of a block: which register tiles cover a rectangle or a triangle.
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/micro_kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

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
        if (product.beta != T(0)) {
            copy_inside<false>(aside.C, first, end);
        }
        kernel(end - first)(aside, {a_at(first), B, aside.C, end - first, 1, upcoming});
        copy_inside<true>(aside.C, first, end);
    }

    /// Copies the part of rows [first, end) that is in the triangle to a spare tile, padded with zeros, or
    /// back.
    template <bool Back>
    MORSE_INLINE void copy_inside(T* spare_tile, Index first, Index end) const
    {
        using R = Real<T>;
        const Index length = round_up(end - first, lanes<T>) * parts<T>;
        for (Index j = 0; j < cols; ++j) {
            R* c = reinterpret_cast<R*>(c_at(first) + j * product.ldc);
            R* spare = reinterpret_cast<R*>(spare_tile + j * tile_rows<T>);
            const Index top = (product.shape.first_row(first_col + j, end) - first) * parts<T>;
            const Index bottom = (product.shape.end_row(first_col + j, end) - first) * parts<T>;
            const auto copy = [&](Index i, const auto& which) HWY_ATTR {
                Back ? store(load(spare + i), c + i, which) : store(load(c + i, which), spare + i);
            };
            for (Index i = 0; i < length; i += lanes<T>) {
                if (i >= top && i + lanes<T> <= bottom) {
                    copy(i, Whole{});
                } else if (!Back || (i < bottom && i + lanes<T> > top)) {
                    copy(i, Part<R>(top - i, bottom - i));
                }
            }
        }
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
    Index whole = product.m / tile_rows<T>;
    Index rest = product.m % tile_rows<T>;
    // A lone pack at the bottom borrows one from the tile above.
    const bool borrows = !product.A.is_packed && whole > 0 && rest > 0 && rest <= lanes<T>;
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
            kernel_for(product, tile_rows<T> - lanes<T>, cols)(product, {A_rest, B, C, middle, 1, nothing});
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
               .depth_block = vector_registers == 32 ? 3072 / sizeof(T) : (is_complex<T> ? 144 : 256),
               .in_place_cols = is_complex<T> && vector_registers == 16 ? 4 : 64,
               .multiply = multiply<T>};
}

template void fill(ProductKernels<float>&);
template void fill(ProductKernels<double>&);
template void fill(ProductKernels<ComplexFloat>&);
template void fill(ProductKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
