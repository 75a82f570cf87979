// Kernels for level 3 and the factorizations.
#pragma once

#include "core/view.hpp"

namespace morse::kernels {

template <class T>
struct PackingKernels {
};
template <class T>
struct ProductKernels {
};
template <class T>
struct TriangularKernels {
};
template <class T>
struct FactorKernels {
};

} // namespace morse::kernels
