#include "blas/product_input.hpp"

#include "kernels/table.hpp"

namespace morse::blas {
namespace {

/// The same block, read from the other side of the diagonal.
template <class T>
Matrix<const T> mirror_image(const ProductInput<T>& input)
{
    const Matrix<const T>& A = input.matrix;
    const Index diagonal = input.stored.diagonal;
    const auto image = A.block(diagonal, -diagonal, A.cols, A.rows).transposed();
    return input.symmetry == Symmetry::Hermitian ? image.conjugated() : image;
}

/// Steps [first, end) of one sliver, which the diagonal crosses.
template <class T>
void pack_across_diagonal(const ProductInput<T>& input, Index first, Index end,
                          const kernels::Slivers<T>& sliver)
{
    const Matrix<const T> image = mirror_image(input);
    const bool is_lower = input.stored.uplo == Uplo::Lower;
    for (Index p = first; p < end; ++p) {
        Real<T>* step = sliver.from(0, p).data;
        const auto put = [&](Index i, T value) {
            step[i] = std::real(value);
            if constexpr (is_complex<T>) {
                step[i + sliver.width] = value.imag();
            }
        };
        const Index on_diagonal = p + input.stored.diagonal;
        const Matrix<const T> above = is_lower ? image : input.matrix;
        const Matrix<const T> below = is_lower ? input.matrix : image;
        for (Index i = 0; i < on_diagonal; ++i) {
            put(i, above.value(i, p));
        }
        const T middle = input.matrix.value(on_diagonal, p);
        put(on_diagonal, input.symmetry == Symmetry::Hermitian ? T(std::real(middle)) : middle);
        for (Index i = on_diagonal + 1; i < input.matrix.rows; ++i) {
            put(i, below.value(i, p));
        }
        for (Index i = input.matrix.rows;
             i < round_up(input.matrix.rows, kernels::table<T>().product.right_width); ++i) {
            put(i, T(0));
        }
    }
}

/// Rows whose diagonal elements, if any, all fall in one sliver.
template <class T>
void pack_symmetric_rows(const ProductInput<T>& input, const kernels::Slivers<T>& packed)
{
    const auto pack_general = kernels::table<T>().packing.pack;
    const Index depth = input.matrix.cols;
    const Index first = std::clamp<Index>(-input.stored.diagonal, 0, depth);
    const Index end = std::clamp<Index>(input.matrix.rows - input.stored.diagonal, 0, depth);
    const bool is_lower = input.stored.uplo == Uplo::Lower;
    const Matrix<const T> image = mirror_image(input);
    pack_general((is_lower ? input.matrix : image).col_range(0, first), packed);
    pack_across_diagonal(input, first, end, packed);
    pack_general((is_lower ? image : input.matrix).col_range(end, depth - end), packed.from(0, end));
}

} // namespace

template <class T>
void pack(const ProductInput<T>& input, const kernels::Slivers<T>& packed)
{
    if (!input.stored.is_triangle) {
        kernels::table<T>().packing.pack(input.matrix, packed);
        return;
    }
    const Index rows = input.matrix.rows;
    const Index depth = input.matrix.cols;
    // Whole slivers above the diagonal and below it go in one piece. Between them, a vector of rows at a
    // time.
    const Index first = std::clamp<Index>(input.stored.diagonal, 0, rows) / packed.width * packed.width;
    const Index end =
        std::min(rows, round_up(std::max<Index>(input.stored.diagonal + depth, 0), packed.width));
    const Index vector = kernels::table<T>().product.right_width;
    for (Index i = 0, count = 0; i < rows; i += count) {
        count = i < first ? first : std::min(rows - i, i < end ? vector : rows);
        kernels::Slivers<T> part = packed.from(i - i % packed.width);
        part.data += i % packed.width;
        pack_symmetric_rows(input.block(i, 0, count, depth), part);
    }
}

MORSE_FOR_ALL_SCALARS(pack);

} // namespace morse::blas
