// One operation on a batch of column-major matrices that lie a fixed number of elements apart.
#pragma once

#include <cstdint>

#include "core/view.hpp"

namespace morse::kernels {

template <class T>
struct Strided {
    T* data = nullptr;
    Index ld = 0;
    Index stride = 0;

    T* operator[](Index member) const { return data + member * stride; }
};

enum class BatchAction : unsigned char { Invert, Getrf, Getrs, Potrf, Potrs };

/// The largest order, and the most right-hand sides, that BatchKernels::run takes.
inline constexpr Index largest_interleaved_order = 24;

template <class T>
struct BatchProblem {
    BatchAction action;
    Index count;
    Index n;
    Index cols; ///< Of the result, which has n rows.
    Strided<const T> A;
    Strided<T> result; ///< The inverses, the factors (A itself) or the right-hand sides.
    std::int32_t* info = nullptr;
    Strided<std::int32_t> new_pivots = {};
    Strided<const std::int32_t> given_pivots = {};
    Uplo uplo = Uplo::Lower;
    bool transpose = false;
    bool conjugate = false;

    /// The memory that the kernel needs, in elements for each lane. Its copies run over by up to a vector.
    Index elements_per_lane() const { return n * (n + cols) + 16; }
};

} // namespace morse::kernels
