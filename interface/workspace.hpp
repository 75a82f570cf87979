// The `work` and `lwork` arguments.
#pragma once

#include "core/scalar.hpp"

namespace morse::interface {

/// The caller's workspace. Only its size is checked, since working memory is the library's own.
template <class T>
struct Workspace {
    T* work; ///< Null for the routines that take no size.
    Index size;

    bool is_query() const { return size == -1; }
    bool holds(Index least) const
    {
        return work == nullptr || is_query() || size >= std::max<Index>(least, 1);
    }

    /// Reports the size to use, rounded up, and returns whether there is more to do. Callers pass the same
    /// workspace on to routines such as ormqr, so it has room for their blocks.
    bool answer(Index least) const
    {
        if (work != nullptr) {
            const Index ample = std::max(least, std::clamp<Index>(32 * least, 1, 1 << 30));
            const auto rounded = static_cast<Real<T>>(ample);
            work[0] = static_cast<Index>(rounded) >= ample ? rounded : std::nextafter(rounded, 2 * rounded);
        }
        return !is_query();
    }
};

} // namespace morse::interface
