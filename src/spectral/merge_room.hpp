// Memory that a driver lends to the merges of divide and conquer.
#pragma once

#include "core/scalar.hpp"

namespace morse::spectral {

/// It may be empty. A merge for which it is too small borrows memory of its own.
template <class R>
struct MergeRoom {
    /// The numbers that suffice for a problem of this order: about a square, and far less of a large one.
    static Index size_for(Index order);

    /// The share of some columns, which no merge of other columns touches.
    MergeRoom part(Index first, Index count, Index order) const
    {
        const Index per_column = size / order / 16 * 16;
        return count == order ? *this : MergeRoom{data + first * per_column, count * per_column};
    }

    R* data = nullptr;
    Index size = 0;
};

} // namespace morse::spectral
