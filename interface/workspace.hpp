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

    /// Reports this size, rounded up.
    void report(Index wanted) const
    {
        if (work != nullptr) {
            const auto rounded = static_cast<Real<T>>(std::max<Index>(wanted, 1));
            work[0] = static_cast<Index>(rounded) >= wanted ? rounded : std::nextafter(rounded, 2 * rounded);
        }
    }

    /// Reports the size to use, and returns whether there is more to do. Callers pass the same workspace on
    /// to routines such as ormqr, so it has room for their blocks.
    bool answer(Index least) const
    {
        report(std::max(least, std::min<Index>(32 * least, 1 << 30)));
        return !is_query();
    }
};

} // namespace morse::interface
