// Factorizations of bands whose columns are a few packs long, one column at a time.
#pragma once

#include <bit>

#include "kernels/band_square.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {

/// GCC would load a value again for each blend, and loads are what bounds a step.
template <class V>
MORSE_INLINE V in_register(V x)
{
#if HWY_TARGET == HWY_AVX3
    auto raw = x.raw;
    asm("" : "+v"(raw));
    return V{raw};
#else
    return x;
#endif
}

/// The rows in progress of one column. Row i has lane i modulo their number, so the row that enters the band
/// takes the lane of the one that is finished. In memory, all real parts precede the imaginary ones.
template <class T, int Packs>
struct RingColumn {
    static constexpr Index height = Index{Packs} * lanes<T>;
    static constexpr Index reals = height * parts<T>;

    struct Lane {
        MORSE_INLINE explicit Lane(Index number)
        {
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                const std::uint64_t bits = std::uint64_t{1} << number >> v * lanes<T>;
                const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(bits),
                                               static_cast<std::uint8_t>(bits >> 8U)};
                masks[v] = hn::LoadMaskBits(Tag<T>(), bytes);
            }
        }
        hn::Mask<Tag<T>> masks[Packs];
    };

    Pack<T> at[Packs];

    /// The column of make(v) for each pack v.
    template <class Make>
    static MORSE_INLINE RingColumn of(const Make& make)
    {
        RingColumn x;
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            x.at[v] = make(v);
        }
        return x;
    }

    static MORSE_INLINE RingColumn zeros()
    {
        return of([](int) MORSE_INLINE_LAMBDA { return zero<T>(); });
    }

    static MORSE_INLINE RingColumn read(const Real<T>* from, Index imag_offset = height)
    {
        return of([=](int v) MORSE_INLINE_LAMBDA { return load_split<T>(from + v * lanes<T>, imag_offset); });
    }

    MORSE_INLINE void write(Real<T>* to, Index imag_offset = height) const
    {
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            store_split(at[v], to + v * lanes<T>, imag_offset);
        }
    }

    /// Writes it twice over, so that the rows from any lane on lie in order.
    MORSE_INLINE void unroll(Real<T>* to, Index rows) const
    {
        write(to, 2 * height);
        write(to + rows, 2 * height);
    }

    MORSE_INLINE RingColumn with(const Lane& lane, Pack<T> value) const
    {
        if constexpr (Packs > 1 && is_complex<T>) {
            value = {in_register(value.re), in_register(value.im)};
        } else if constexpr (Packs > 1) {
            value = {in_register(value.re)};
        }
        return of([&](int v) MORSE_INLINE_LAMBDA { return choose<T>(lane.masks[v], value, at[v]); });
    }

    template <bool Conjugate = false>
    MORSE_INLINE RingColumn minus(const RingColumn& x, Pack<T> factor) const
    {
        return of([&](int v) MORSE_INLINE_LAMBDA { return mul_sub<Conjugate>(x.at[v], factor, at[v]); });
    }

    /// Fills `columns` with the first rows of the band, and then those of B.
    static void start(const Band<const T>& A, const Matrix<const T>& B, Real<T>* columns)
    {
        const Index width = A.below + A.above + 1;
        for (Index l = 0; l < width + B.cols; ++l) {
            zeros().write(columns + l * reals);
        }
        for (Index i = 0; i < std::min(A.below + 1, A.matrix.rows); ++i) {
            for (Index l = 0; l < std::min(i + A.above + 1, A.matrix.cols); ++l) {
                put(A.matrix(i, l), columns + l * reals + i, height);
            }
            for (Index c = 0; c < B.cols; ++c) {
                put(B(i, c), columns + (width + c) * reals + i, height);
            }
        }
    }
};

/// The row that enters the band at a step, from column j on. Below the matrix, it is zeros.
template <class T>
MORSE_INLINE Vector<const T> entering(const Matrix<const T>& A, Index i, Index j)
{
    static constexpr T nothing = 0;
    return i < A.rows ? Vector<const T>{&A(i, j), A.cols - j, A.col_stride} : Vector<const T>{&nothing, 0, 0};
}

/// As BandKernels::ring_cholesky. Updates use the column before it is scaled, and the next pivot is found
/// ahead of its column, so a step waits only for one division.
template <class T, int Packs>
HWY_NOINLINE Index ring_cholesky(const Band<T>& band, const Sides<T>& sides, T* memory)
{
    using Column = RingColumn<T, Packs>;
    const Matrix<T> A = band.matrix;
    const Index kd = band.below;
    const Index n = A.rows;
    auto* const first = reinterpret_cast<Real<T>*>(memory);
    alignas(64) Real<T> unrolled[2 * Column::reals];
    Column::start(band, sides.given, first);
    for (Index l = 0; is_complex<T> && l <= kd; ++l) {
        first[l * Column::reals + Column::height + l] = 0;
    }
    const Band<T> stored = band.by_rows ? band.transposed() : band;
    Column column = Column::read(first);
    Real<T> pivot = first[0];
    for (Index j = 0, top = 0; j < n; ++j, top = wrapped(top + 1, kd + 1)) {
        if (!has_safe_reciprocal(pivot) || pivot < 0) [[unlikely]] {
            return j;
        }
        const Real<T> inverse = 1 / pivot;
        const Real<T> root = std::sqrt(pivot);
        const Vec<T> scale = hn::Set(Tag<T>(), 1 / root);
        const Index next = wrapped(top + 1, kd + 1);
        const T beside = element_at<T>(first + next, Column::height);
        pivot = first[Column::reals + next] - std::real(beside * inverse * conjugate(beside));
        column.unroll(unrolled, kd + 1);
        prefetch_column(stored, j + kd + columns_ahead);

        const typename Column::Lane finished(top);
        Column multipliers = Column::of(
            [&](int v) MORSE_INLINE_LAMBDA { return mul_real(column.at[v], hn::Set(Tag<T>(), inverse)); });
        const Vector<const T> row = entering<T>(A, j + kd + 1, j + 1);
        const T* in = row.data;
        T* out = &A(j, j);
        *out = root;
        Real<T>* at = first;
        const Real<T>* factors = unrolled + top;
        const auto advance = [&]() MORSE_INLINE_LAMBDA {
            const Pack<T> factor = splat_split<T>(++factors, 2 * Column::height);
            const Column x = Column::read(at + Column::reals)
                                 .template minus<true>(multipliers, factor)
                                 .with(finished, splat(*in));
            x.write(at);
            store_first(mul_real(factor, scale), out += A.row_stride);
            in += row.stride;
            at += Column::reals;
            return x;
        };
        if (const Index count = std::min(kd, n - 1 - j); count > 0) {
            column = advance();
            for (Index l = 1; l < count; ++l) {
                advance();
            }
            Column::zeros().with(finished, splat(T(std::real(*in)))).write(at);
        }
        if (is_complex<T> && band.by_rows) {
            multipliers =
                Column::of([&](int v) MORSE_INLINE_LAMBDA { return conjugated(multipliers.at[v]); });
        }
        const Vector<const T> given = entering<T>(sides.given, j + kd + 1, 0);
        at = first + (kd + 1) * Column::reals;
        for (Index c = 0; c < sides.given.cols; ++c, at += Column::reals) {
            const Pack<T> known = splat_split<T>(at + top, Column::height);
            Column::read(at).minus(multipliers, known).with(finished, splat(given[c])).write(at);
            store_first(mul_real(known, scale), sides.solved + j + c * n);
        }
    }
    return n;
}

/// As BandKernels::ring_lu.
template <class T, int Packs>
class LuRing {
public:
    static HWY_NOINLINE Index factor(const Band<T>& band, std::int32_t* ipiv, const Sides<T>& sides,
                                     T* memory)
    {
        const Matrix<T> A = band.matrix;
        const Index kl = band.below;
        const Index ld = A.col_stride;
        auto* const first = reinterpret_cast<Real<T>*>(memory);
        alignas(64) Real<T> unrolled[2 * Column::reals] = {};
        Column::start({A, kl, band.above - kl, false}, sides.given, first);
        Index info = 0;
        Column column = Column::read(first);
        for (Index j = 0, top = 0; j < std::min(A.rows, A.cols); ++j, top = wrapped(top + 1, kl + 1)) {
            const Index below = std::min(kl, A.rows - 1 - j);
            const typename Column::Lane finished(top);
            Real<T> largest = 0;
            Index lane = find_pivot(column, top, largest);
            Index distance = lane - top + (lane < top ? kl + 1 : 0);
            T scale = 1;
            if (lane <= kl && distance <= below && is_safe(largest)) [[likely]] {
                const T pivot = element_at<T>(first + lane, Column::height);
                A(j, j) = pivot;
                scale = inverse_of(pivot, largest);
            } else {
                lane = lane <= kl && distance <= below ? lane : top;
                distance = lane == top ? 0 : distance;
                A(j, j) = divide_by_pivot(first, lane, kl + 1);
                info = info == 0 && A(j, j) == T(0) ? j + 1 : info;
                column = Column::read(first);
            }
            ipiv[j] = static_cast<std::int32_t>(j + distance + 1);
            const typename Column::Lane chosen(lane);
            column =
                column.with(finished, zero<T>()).with(chosen, splat_split<T>(first + top, Column::height));
            const Column multipliers =
                Column::of([&](int v) MORSE_INLINE_LAMBDA { return mul(column.at[v], splat(scale)); });
            const auto eliminated = [&](const Real<T>* from, const T* in, T* out) MORSE_INLINE_LAMBDA {
                const Pack<T> u = splat_split<T>(from + lane, Column::height);
                const Column x = Column::read(from)
                                     .with(chosen, splat_split<T>(from + top, Column::height))
                                     .minus(multipliers, u)
                                     .with(finished, splat(*in));
                store_first(u, out);
                return x;
            };
            const Vector<const T> row = entering<T>(A, j + kl + 1, j + 1);
            const Index count = std::min(band.above, A.cols - 1 - j);
            const T* in = row.data;
            T* out = &A(j, j);
            Real<T>* at = first;
            if (count > 0) {
                column = eliminated(at + Column::reals, in, out += ld);
                column.write(at);
            }
            multipliers.unroll(unrolled, kl + 1);
            prefetch_column(band, j + band.above + columns_ahead);
            for (Index l = 1; l < count; ++l) {
                at += Column::reals;
                eliminated(at + Column::reals, in += row.stride, out += ld).write(at);
            }
            if (j + band.above + 1 < A.cols) {
                Column::zeros().with(finished, splat(in[row.stride])).write(at + Column::reals);
            }
            const Vector<const T> given = entering<T>(sides.given, j + kl + 1, 0);
            at = first + (band.above + 1) * Column::reals;
            for (Index c = 0; c < sides.given.cols; ++c, at += Column::reals) {
                eliminated(at, &given[c], sides.solved + j + c * A.rows).write(at);
            }
            store_rows_in_order(unrolled + top + 1, below, &A(j + 1, j));
        }
        return info;
    }

private:
    using Column = RingColumn<T, Packs>;

    /// The first lane, going round from `top`, of the largest elements. With a NaN it may be any, or none.
    static MORSE_INLINE Index find_pivot(const Column& column, Index top, Real<T>& size)
    {
        Vec<T> largest = magnitude(column.at[0]);
        MORSE_UNROLL
        for (int v = 1; v < Packs; ++v) {
            largest = hn::Max(magnitude(column.at[v]), largest);
        }
        largest = hn::MaxOfLanes(Tag<T>(), largest);
        size = hn::GetLane(largest);
        std::uint64_t found = 0;
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            found |= bits_of<T>(hn::Eq(magnitude(column.at[v]), largest)) << v * lanes<T>;
        }
        if ((found & (found - 1)) != 0 && found >> top != 0) [[unlikely]] {
            found = found >> top << top;
        }
        return std::countr_zero(found);
    }

    static MORSE_INLINE bool is_safe(Real<T> size)
    {
        return has_safe_reciprocal(size / parts<T>) && has_safe_reciprocal(size);
    }

    /// A real one need not wait to learn where the pivot is.
    static MORSE_INLINE T inverse_of(T pivot, Real<T> size)
    {
        if constexpr (is_complex<T>) {
            return reciprocal(pivot);
        } else {
            return std::copysign(1 / size, pivot);
        }
    }

    /// Returns the pivot, and leaves the column alone if that is zero.
    static HWY_NOINLINE T divide_by_pivot(Real<T>* column, Index lane, Index rows)
    {
        const T pivot = element_at<T>(column + lane, Column::height);
        for (Index i = 0; pivot != T(0) && i < rows; ++i) {
            put(divide(element_at<T>(column + i, Column::height), pivot), column + i, Column::height);
        }
        return pivot;
    }

    static MORSE_INLINE void store_rows_in_order(const Real<T>* unrolled, Index count, T* out)
    {
        const Column x = Column::read(unrolled, 2 * Column::height);
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            const Index left = count - v * lanes<T>;
            v + 1 < Packs&& left >= lanes<T> ? store(x.at[v], out + v * lanes<T>)
                                             : store(x.at[v], out + v * lanes<T>, Part<T>(left));
        }
    }
};

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
