// Views of vectors and matrices that someone else owns.
#pragma once

#include "core/scalar.hpp"

namespace morse {

enum class Uplo : unsigned char { Lower, Upper };
enum class Diag : unsigned char { NonUnit, Unit };

/// How the stored triangle of a matrix gives the other one.
enum class Symmetry : unsigned char { Symmetric, Hermitian };

constexpr Uplo flipped(Uplo uplo)
{
    return uplo == Uplo::Lower ? Uplo::Upper : Uplo::Lower;
}

/// `data` points at element 0, whatever the sign of `stride`.
template <class T>
struct Vector {
    T* data;
    Index size;
    Index stride;

    T& operator[](Index i) const { return data[i * stride]; }
    Vector segment(Index first, Index count) const { return {data + first * stride, count, stride}; }
    Vector reversed() const { return {data + (size - 1) * stride, size, -stride}; }
    operator Vector<const T>() const requires(!std::is_const_v<T>) { return {data, size, stride}; }
};

/// Strides make row-major the transposed view of column-major, and upper the transposed view of lower.
/// `conj` says that the matrix meant is the conjugate of the one stored. Only inputs may carry it.
template <class T>
struct Matrix {
    T* data;
    Index rows;
    Index cols;
    Index row_stride;
    Index col_stride;
    bool conj = false;

    /// The element as stored; see value().
    T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
    std::remove_const_t<T> value(Index i, Index j) const { return conjugate_if(conj, (*this)(i, j)); }
    bool empty() const { return rows == 0 || cols == 0; }

    Matrix block(Index i, Index j, Index m, Index n) const
    {
        return {data + i * row_stride + j * col_stride, m, n, row_stride, col_stride, conj};
    }
    Matrix row_range(Index first, Index count) const { return block(first, 0, count, cols); }
    Matrix col_range(Index first, Index count) const { return block(0, first, rows, count); }
    Vector<T> col(Index j) const { return {data + j * col_stride, rows, row_stride}; }
    Vector<T> row(Index i) const { return {data + i * row_stride, cols, col_stride}; }

    Matrix transposed() const { return {data, cols, rows, col_stride, row_stride, conj}; }
    Matrix conjugated() const { return {data, rows, cols, row_stride, col_stride, !conj}; }
    Matrix adjoint() const { return transposed().conjugated(); }
    Matrix rows_reversed() const
    {
        return {data + (rows - 1) * row_stride, rows, cols, -row_stride, col_stride, conj};
    }
    Matrix cols_reversed() const { return transposed().rows_reversed().transposed(); }

    operator Matrix<const T>() const requires(!std::is_const_v<T>)
    {
        return {data, rows, cols, row_stride, col_stride, conj};
    }
};

template <class T>
Matrix<T> column_major(T* data, Index rows, Index cols, Index ld)
{
    return {data, rows, cols, 1, ld};
}

/// Read-only parameters. They take no part in template deduction, so a writable view converts to them.
template <class T>
using ConstMatrix = std::type_identity_t<Matrix<const T>>;
template <class T>
using ConstVector = std::type_identity_t<Vector<const T>>;

} // namespace morse
