// What block CG and LOBPCG share.
#pragma once

#include "sparse/krylov/blocks.hpp"

namespace morse::sparse {

/// A pivot of a Gram matrix below this is rounding error.
inline double negligible_pivot(const Recorder& recorder)
{
    return 100 * recorder.machine().precision.epsilon();
}

inline void precondition(const Preconditioning& M, const Vec& r, Vec&& z)
{
    if (const Input result = M(r, z); result.data != z.data || result.is_weighted) {
        z = result;
    }
}

} // namespace morse::sparse
