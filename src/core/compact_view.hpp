// Views of matrices in band and packed storage.
#pragma once

#include "core/view.hpp"

namespace morse {

/// Only the elements of `matrix` on its main diagonal, the `below` diagonals under it and the `above`
/// diagonals over it exist.
template <class T>
struct Band {
    Matrix<T> matrix;
    Index below;
    Index above;
    /// With two diagonals both strides may be 1, and results must not depend on the leading dimension.
    bool by_rows = matrix.row_stride != 1;

    Band transposed() const { return {matrix.transposed(), above, below, !by_rows}; }
    Band conjugated() const { return {matrix.conjugated(), below, above, by_rows}; }
    Band adjoint() const { return transposed().conjugated(); }
    operator Band<const T>() const requires(!std::is_const_v<T>) { return {matrix, below, above, by_rows}; }
};

/// BLAS band storage, which is column-major storage with every column shifted up by its number.
template <class T>
Band<T> column_major_band(T* data, Index rows, Index cols, Index below, Index above, Index ld)
{
    return {{data + above, rows, cols, 1, ld - 1}, below, above};
}

/// BLAS band storage of one triangle with `k` diagonals beside the main one.
template <class T>
Band<T> column_major_band(T* data, Uplo uplo, Index order, Index k, Index ld)
{
    return column_major_band(data, order, order, uplo == Uplo::Lower ? k : 0, uplo == Uplo::Lower ? 0 : k,
                             ld);
}

/// One triangle, with no gaps between its columns, or between its rows. The routines are told which triangle.
template <class T>
struct PackedTriangle {
    T* data;
    Index order;
    bool by_rows = false;
    bool conj = false;

    PackedTriangle transposed() const { return {data, order, !by_rows, conj}; }
    PackedTriangle conjugated() const { return {data, order, by_rows, !conj}; }
    PackedTriangle adjoint() const { return transposed().conjugated(); }
    operator PackedTriangle<const T>() const requires(!std::is_const_v<T>)
    {
        return {data, order, by_rows, conj};
    }
};

template <class T>
using ConstBand = std::type_identity_t<Band<const T>>;
template <class T>
using ConstPackedTriangle = std::type_identity_t<PackedTriangle<const T>>;

} // namespace morse
