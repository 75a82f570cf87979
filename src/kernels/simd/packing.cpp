// Copies between a matrix and packed slivers.
#include "kernels/simd/fill.hpp"

#include "kernels/register_tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
MORSE_INLINE Pack<T> conjugated_if(bool condition, Pack<T> x)
{
    return is_complex<T> && condition ? conjugated(x) : x;
}

/// One pack, in the direction that the matrix's constness gives.
template <class T, class Lanes>
MORSE_INLINE void move_pack(const T* a, Real<T>* packed, Index width, bool conj, const Lanes& which)
{
    store_split(conjugated_if(conj, load(a, which)), packed, width);
}

template <class T, class Lanes>
MORSE_INLINE void move_pack(T* a, Real<T>* packed, Index width, bool conj, const Lanes& which)
{
    store(conjugated_if(conj, load_split<T>(packed, width)), a, which);
}

/// Walks down whole columns, which is the order that the hardware prefetches.
template <class Element, class T>
HWY_NOINLINE void move_columns(const Matrix<Element>& matrix, const Slivers<T>& slivers)
{
    // Copies, since vector stores may alias anything.
    const Matrix<Element> A = matrix.block(0, 0, matrix.rows, matrix.cols);
    const Slivers<T> packed(reinterpret_cast<T*>(slivers.data), slivers.width, slivers.depth);
    constexpr Index group = 4;
    const Index whole = A.rows / lanes<T> * lanes<T>;
    const Part<T> tail(A.rows - whole);
    const Index step = packed.depth_stride();
    for (Index p = 0; p < A.cols; p += group) {
        const Index count = std::min(group, A.cols - p);
        Real<T>* sliver = packed.data + p * step;
        Element* a = A.data + p * A.col_stride;
        for (Index i = 0, lane = 0; i < A.rows; i += lanes<T>, lane += lanes<T>) {
            if (lane == packed.width) {
                lane = 0;
                sliver += packed.sliver_stride();
            }
            for (Index q = 0; q < count; ++q) {
                Element* source = a + i + q * A.col_stride;
                __builtin_prefetch(source + group * A.col_stride);
                if (i < whole) {
                    move_pack<T>(source, sliver + lane + q * step, packed.width, A.conj, Whole{});
                } else {
                    move_pack<T>(source, sliver + lane + q * step, packed.width, A.conj, tail);
                }
            }
        }
    }
}

/// `rows` x `cols` elements, whose rows are contiguous in the matrix. Neither exceeds Size, which lets the
/// compiler drop the shuffles that a small square does not need.
template <int Size, class T, class Lanes>
MORSE_INLINE void move_square(const T* a, Index lda, Real<T>* packed, Index width, bool conj, Index rows,
                              Index cols, const Lanes& which)
{
    Pack<T> square[lanes<T>];
    MORSE_UNROLL
    for (int i = 0; i < lanes<T>; ++i, a = opaque(a + lda)) {
        square[i] = i < Size && i < rows ? load(a, which) : zero<T>();
    }
    transpose_packs(square);
    MORSE_UNROLL
    for (int p = 0; p < Size; ++p, packed = opaque(packed + width * parts<T>)) {
        if (p < cols) {
            store_split(conjugated_if(conj, square[p]), packed, width);
        }
    }
}

template <int Size, class T, class Lanes>
MORSE_INLINE void move_square(T* a, Index lda, Real<T>* packed, Index width, bool conj, Index rows,
                              Index cols, const Lanes& which)
{
    Pack<T> square[lanes<T>];
    MORSE_UNROLL
    for (int p = 0; p < lanes<T>; ++p, packed = opaque(packed + width * parts<T>)) {
        square[p] = p < Size && p < cols ? conjugated_if(conj, load_split<T>(packed, width)) : zero<T>();
    }
    transpose_packs(square);
    MORSE_UNROLL
    for (int i = 0; i < Size; ++i, a = opaque(a + lda)) {
        if (i < rows) {
            store(square[i], a, which);
        }
    }
}

template <class T, int Size = lanes<T>, class Element>
HWY_NOINLINE void move_partial_square(Element* a, Index lda, Real<T>* packed, Index width, bool conj,
                                      Index rows, Index cols)
{
    if constexpr (Size > 2) {
        if (std::max(rows, cols) <= Size / 2) {
            move_partial_square<T, Size / 2>(a, lda, packed, width, conj, rows, cols);
            return;
        }
    }
    move_square<Size, T>(a, lda, packed, width, conj, rows, cols, Part<T>(cols));
}

template <class Element, class T>
HWY_NOINLINE void move_rows(const Matrix<Element>& A, const Slivers<T>& packed)
{
    const Index lda = A.row_stride;
    const Index cols = A.cols;
    const Index width = packed.width;
    const Index step = packed.depth_stride();
    const bool conj = A.conj;
    Real<T>* sliver = packed.data;
    for (Index i = 0, lane = 0; i < A.rows; i += lanes<T>, lane += lanes<T>) {
        if (lane == width) {
            lane = 0;
            sliver += packed.sliver_stride();
        }
        Element* a = A.data + i * lda;
        const Index rows = A.rows - i;
        Index p = 0;
        for (; rows >= lanes<T> && p + lanes<T> <= cols; p += lanes<T>) {
            move_square<lanes<T>, T>(a + p, lda, sliver + lane + p * step, width, conj, lanes<T>, lanes<T>,
                                     Whole{});
        }
        for (; p < cols; p += lanes<T>) {
            move_partial_square<T>(a + p, lda, sliver + lane + p * step, width, conj, rows, cols - p);
        }
    }
}

template <class Element, class T>
void move(const Matrix<Element>& A, const Slivers<T>& packed)
{
    if (A.rows > lanes<T> || A.cols > lanes<T>) {
        A.row_stride == 1 ? move_columns(A, packed) : move_rows(A, packed);
    } else if (A.row_stride == 1) {
        const Part<T> rows(A.rows);
        for (Index p = 0; p < A.cols; ++p) {
            move_pack<T>(A.data + p * A.col_stride, packed.data + p * packed.depth_stride(), packed.width,
                         A.conj, rows);
        }
    } else {
        move_partial_square<T>(A.data, A.row_stride, packed.data, packed.width, A.conj, A.rows, A.cols);
    }
}

template <class T>
void unpack(const Slivers<T>& packed, const Matrix<T>& A)
{
    move(A, packed);
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(PackingKernels<T>& kernels)
{
    kernels = {move<const T, T>, unpack<T>};
}

template void fill(PackingKernels<float>&);
template void fill(PackingKernels<double>&);
template void fill(PackingKernels<ComplexFloat>&);
template void fill(PackingKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
