// Parts of the recipes by which a GPU applies a preconditioner.
#pragma once

#include "sparse/operator.hpp"

namespace morse::sparse {

/// Row i has values[i] in column columns[i]. Null stands for ones, or for the diagonal.
template <class T>
Csr<T> one_in_each_row(Index rows, Index cols, const Column* columns, const T* values);

/// Makes the recipe of M that of `after` M `before`.
template <class T>
void surround(Recipe<T>& recipe, Csr<T> before, Csr<T> after);

} // namespace morse::sparse
