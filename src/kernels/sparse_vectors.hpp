// The inner loops of the sparse solvers' passes, on a run of rows.
#pragma once

#include "core/scalar.hpp"
#include "kernels/family.hpp"

namespace morse::kernels {

inline constexpr int most_aliased_terms = 4;

template <class T>
struct VectorTerm {
    const T* x;
    const T* weights; ///< Multiply x's elements, unless null.
    T factor;
    bool fetches; ///< The elements that follow those in use.
};

/// Each works on the elements [first, end).
template <class T>
struct SparseVectorKernels {
    /// y = the sum of the terms, of which y may be one of the first `most_aliased_terms`.
    void (*sum)(Index first, Index end, const VectorTerm<T>* terms, int count, T* y);
    /// sums[i - 1] += terms[i]^H terms[0], without their factors.
    void (*dots)(Index first, Index end, const VectorTerm<T>* terms, int count, ComplexDouble* sums);
};

} // namespace morse::kernels
