// Kernels for level 3 and the factorizations.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/view.hpp"

namespace morse::kernels {

/// A rows x depth factor of a product, as the micro-kernels read it: in slivers of `width` rows.
/// Offsets count real numbers. It describes a packed copy, or a matrix where it lies.
///
/// A packed sliver holds, for each step of the depth, `width` real parts and then, if complex, as many
/// imaginary ones. Its last vector is padded with zeros.
template <class T>
struct Factor {
    const Real<T>* data;
    Index width;
    Index sliver_stride;
    Index row_stride;
    Index depth_stride;
    Index imag_offset;
    bool is_packed;
    bool conj;
};

/// Room for a packed copy. `width` is a multiple of the vector length.
template <class T>
struct Slivers {
    Real<T>* data;
    Index width;
    Index depth;

    Slivers(T* memory, Index sliver_width, Index sliver_depth)
        : data(reinterpret_cast<Real<T>*>(memory)), width(sliver_width), depth(sliver_depth)
    {
    }

    Index depth_stride() const { return width * parts<T>; }
    Index sliver_stride() const { return depth * depth_stride(); }

    /// The same memory from row i, a multiple of the width, and step p.
    Slivers from(Index i, Index p = 0) const
    {
        Slivers rest = *this;
        rest.data += i * depth * parts<T> + p * depth_stride();
        return rest;
    }

    Factor<T> factor(bool conj = false) const
    {
        return {data, width, sliver_stride(), 1, depth_stride(), width, true, conj};
    }
};

template <class T>
Factor<T> in_place(const Matrix<const T>& A, Index width)
{
    const Index row_stride = A.row_stride * parts<T>;
    return {reinterpret_cast<const Real<T>*>(A.data),
            width,
            width * row_stride,
            row_stride,
            A.col_stride * parts<T>,
            1,
            false,
            A.conj};
}

/// The elements of a block that lie in one triangle of the matrix it was cut from, or all of them.
struct Shape {
    bool is_triangle = false;
    Uplo uplo = Uplo::Lower;
    Index diagonal = 0; ///< Element (i, j) is on the diagonal when i - j equals this.

    static Shape triangle(Uplo uplo) { return {true, uplo, 0}; }
    Shape from(Index i, Index j) const { return {is_triangle, uplo, diagonal - i + j}; }
    Shape transposed() const { return {is_triangle, flipped(uplo), -diagonal}; }

    Index first_row(Index j, Index rows) const
    {
        return is_triangle && uplo == Uplo::Lower ? std::clamp<Index>(j + diagonal, 0, rows) : 0;
    }
    Index end_row(Index j, Index rows) const
    {
        return is_triangle && uplo == Uplo::Upper ? std::clamp<Index>(j + diagonal + 1, 0, rows) : rows;
    }
};

template <class T>
struct PackingKernels {
    /// One stride of A is 1. Both honour A.conj.
    void (*pack)(const Matrix<const T>& A, const Slivers<T>& packed);
    void (*unpack)(const Slivers<T>& packed, const Matrix<T>& A);
};

/// Data that is needed soon, which a product fetches into the cache as it goes. It is never accessed.
template <class T>
struct Upcoming {
    const void* packed; ///< Fetched in step with the columns of C.
    Index packed_size;
    Matrix<const T> source = {}; ///< The next block to be packed, column-major.
};

/// C = alpha A B^T + beta C for the elements in `shape`, where C is m x n and column-major.
/// A has unit row stride, `tile_rows` as its width and no conjugation. B's width is a multiple of
/// `tile_cols`. Each element is one chain of multiply-adds in the order of the depth, wherever it lies.
template <class T>
struct BlockProduct {
    Index m;
    Index n;
    Index depth;
    T alpha;
    T beta;
    Factor<T> A;
    Factor<T> B;
    T* C;
    Index ldc;
    Shape shape;
    const Upcoming<T>* upcoming = nullptr;
};

template <class T>
struct ProductKernels {
    Index tile_rows;     ///< Of the register tile.
    Index tile_cols;     ///< Divides tile_rows, so that one packed panel can be either factor.
    Index right_width;   ///< The narrowest slivers that B can be packed into.
    Index depth_block;   ///< The longest chain that keeps the slivers in cache.
    Index in_place_cols; ///< With more columns of C than this, even an A that is in cache is worth packing.
    void (*multiply)(const BlockProduct<T>& product);
};

enum class Action : unsigned char { Solve, Multiply };

/// X = alpha X A^-1 or alpha X A for a triangle A, as X's `conj` means it. X goes through packed slivers of
/// `tile_rows` width, which are left in `kept` if that is not null.
template <class T>
struct TriangularProblem {
    Action action;
    Uplo uplo;
    Diag diag;
    T alpha;
    Matrix<const T> A;
    Matrix<T> X;
    T* kept = nullptr;
    Index kept_depth = 0; ///< Of those slivers; at least the order of A.
};

template <class T>
struct TriangularKernels {
    Index largest_order; ///< Without `kept`; with it, largest_tile_size.
    void (*apply)(const TriangularProblem<T>& problem);
};

inline constexpr Index cholesky_leaf_order = 32;
inline constexpr Index lu_leaf_width = 8;
inline constexpr Index short_lu_width = 32;

/// The ends of the recursions. Each Index returned is LAPACK's info.
template <class T>
struct FactorKernels {
    /// The lower triangle of A, of at most cholesky_leaf_order.
    Index (*cholesky)(const Matrix<T>& A);
    /// A column-major panel of at most lu_leaf_width columns, and at least as many rows.
    Index (*lu)(const Matrix<T>& A, std::int32_t* ipiv);
    Index short_lu_height;
    /// As lu, for up to short_lu_width columns of up to short_lu_height rows. It returns false, leaving A as
    /// it was, at a pivot that needs care.
    bool (*short_lu)(const Matrix<T>& A, std::int32_t* ipiv);
};

} // namespace morse::kernels
