// The multigrid cycle as a GPU takes it: the same levels and weights, with Jacobi sweeps for Gauss-Seidel.
#pragma once

#include "sparse/multigrid/cycle.hpp"
#include "sparse/operator.hpp"

namespace morse::sparse {

template <class T>
Recipe<T> cycle_recipe(const Csr<T>& A, const std::vector<Aggregates>& aggregates,
                       const Cycle<Single<T>>& cycle, double scale);

} // namespace morse::sparse
