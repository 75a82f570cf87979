// Kernels for inverses, and for batches of tiny matrices.
#pragma once

#include <cstdint>

#include "core/view.hpp"

namespace morse::kernels {

inline constexpr Index inverse_leaf_order = 32;

/// For orders up to inverse_leaf_order, in either layout. No diagonal that is divided by holds a zero.
template <class T>
struct InverseKernels {
    void (*trtri)(Uplo uplo, Diag diag, const Matrix<T>& A);
    /// U U^H in the upper triangle.
    void (*lauum)(const Matrix<T>& U);
    void (*getri)(const Matrix<T>& LU, const std::int32_t* ipiv);
};

template <class T>
struct BatchProblem;

/// Works on several matrices at once, one in each lane of a vector.
template <class T>
struct BatchKernels {
    Index width;
    /// Does members [first, first + count), where count is at most `width`. Returns a bit for each that it
    /// left unchanged, because a pivot was not an ordinary number.
    std::uint32_t (*run)(const BatchProblem<T>& problem, Index first, Index count, T* memory);
};

} // namespace morse::kernels
