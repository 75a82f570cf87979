// A level's matrix as the cycle reads it: in single precision, split for Gauss-Seidel sweeps.
#pragma once

#include <optional>

#include "sparse/pieces.hpp"
#include "sparse/slice_writer.hpp"

namespace morse::sparse {

using kernels::Single;

/// The arrays of a kernels::Splitting, padded to whole slices.
template <class S>
struct Smoother {
    struct Writers {
        SliceWriter lower;
        SliceWriter upper;
        SliceWriter rest;
    };

    Index rows = 0;
    Index nonzeros = 0;
    Blocks blocks;
    std::vector<std::optional<Writers>> writers;
    Array<Slice<S>> lower;
    Array<Slice<S>> upper;
    Array<Slice<S>> rest;
    Array<S> before;
    Array<S> after;
    Array<S> pivots; ///< Times the hierarchy's scale.
    /// The finest level has neither of these.
    Array<S> row_sums;
    Array<S> inverse_pivots;
    /// What a lone level's diagonal is multiplied by.
    Array<float> shrinkage;

    kernels::Splitting<S> view() const
    {
        return {lower.data(), upper.data(),    rest.data(),  before.data(),
                after.data(), row_sums.data(), pivots.data()};
    }
};

template <class T>
struct SmootherInput {
    Blocks blocks;
    double scale;
    /// The finest level's go here, unscaled and in full precision. Null for other levels.
    T* inverse_pivots;
    /// The smoother of A's adjoint, if this one is to be the adjoint of that.
    const Smoother<Single<T>>* mirror;
    /// No coarse level will see to smooth errors, so the sweeps must: they become a modified ILU.
    bool is_alone;
};

/// A's diagonal has no zero.
template <class T>
Smoother<Single<T>> smoother_of(const Csr<T>& A, const SmootherInput<T>& input);

} // namespace morse::sparse
