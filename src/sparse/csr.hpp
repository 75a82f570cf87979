// The clean form in which set-up code sees a sparse matrix.
#pragma once

#include <cstdint>

#include "sparse/array.hpp"

namespace morse::sparse {

using Column = std::int32_t;

/// Indices count from 0. A row's columns rise strictly.
template <class T>
struct Csr {
    Index rows = 0;
    Index cols = 0;
    Array<Index> starts; ///< rows + 1 of them.
    Array<Column> columns;
    Array<T> values;

    Index nonzeros() const { return columns.size(); }
};

} // namespace morse::sparse
