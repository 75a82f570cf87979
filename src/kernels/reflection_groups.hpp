// Kernels that apply a few reflections at once to a strip of a matrix.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

/// The product of `count` reflections on `length` rows, of which the last acts first. It is stored as a
/// square of coefficients, and then the vectors with their ones and zeros. Row j of the square has tau on the
/// diagonal, and after it the products of v(j) with the later vectors.
template <class T>
struct ReflectionGroup {
    T* data;
    Index count;
    Index length;
    Index stride; ///< From one vector to the next.

    static Index size_for(Index count, Index stride) { return count * (count + stride); }
    T& coefficient(Index j, Index l) const { return data[j * count + l]; }
    T* vector(Index j) const { return data + count * count + j * stride; }
};

template <class T>
struct ReflectionKernels {
    static constexpr Index short_count = 4;
    /// A larger group, where the registers allow one, spares strips that are not in the first cache.
    Index long_count;
    Index lanes;
    Index most_packs; ///< In a row of a strip.

    /// Completes the coefficients, given the vectors.
    void (*find_products)(const ReflectionGroup<T>& group);
    /// `rows` is the place of the group's first row in a packed sliver, which is `packs` vectors wide.
    /// Meanwhile it fetches a group of the same size from `ahead`, which need not exist.
    void (*apply)(const ReflectionGroup<T>& group, Real<T>* rows, Index packs, const T* ahead);
};

} // namespace morse::kernels
