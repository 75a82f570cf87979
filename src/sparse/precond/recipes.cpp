#include "sparse/precond/recipes.hpp"

#include "sparse/transform.hpp"

namespace morse::sparse {

template <class T>
Csr<T> one_in_each_row(Index rows, Index cols, const Column* columns, const T* values)
{
    Csr<T> M = with_lengths<T>(cols, Array<Index>(rows + 1, 1));
    for (Index i = 0; i < rows; ++i) {
        M.columns[i] = columns != nullptr ? columns[i] : static_cast<Column>(i);
        M.values[i] = values != nullptr ? values[i] : T(1);
    }
    return M;
}

template <class T>
void surround(Recipe<T>& recipe, Csr<T> before, Csr<T> after)
{
    const auto next = static_cast<int>(recipe.matrices.size());
    recipe.matrices.push_back(std::move(before));
    recipe.matrices.push_back(std::move(after));
    for (Stage<T>& stage : recipe.stages) {
        stage.from += 2;
        stage.to += 2;
    }
    recipe.stages.insert(recipe.stages.begin(), {Stage<T>::Multiply, next, 0, 2});
    recipe.stages.push_back({Stage<T>::Multiply, next + 1, 3, 1});
}

MORSE_FOR_ALL_SCALARS(one_in_each_row);
MORSE_FOR_ALL_SCALARS(surround);

} // namespace morse::sparse
