// The kernel that applies many sweeps of plane rotations to a strip of rows.
#pragma once

#include "core/scalar.hpp"

namespace morse::kernels {

template <class R>
struct Rotation {
    R c;
    R s;
};

/// Each rotation takes columns (p, q = p + step) to (c p + s q, c q - s p), and then q is the pivot p.
struct Sweep {
    Index pivot;
    Index step;
    Index count;
};

template <class R>
struct SweepKernels {
    static constexpr Index most_vectors = 4;

    Index lanes;
    /// The strip is column-major and contiguous, and its columns are `vectors` long.
    void (*apply)(const Sweep* sweeps, const Sweep* end, const Rotation<R>* rotations, R* strip,
                  Index vectors);
};

} // namespace morse::kernels
