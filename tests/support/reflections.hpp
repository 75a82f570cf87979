// The oracle for QR: the Q that a factorization's output stands for.
#pragma once

#include "support/dense.hpp"

namespace morse::test {

struct Reflections {
    Dense factors; ///< As geqrf leaves them.
    Dense tau;

    /// Q B for 'N', and Q^H B for 'C'.
    Dense times(char trans, Dense B) const;

    /// The largest distance of a reflection from a unitary one.
    double loss_of_orthogonality() const;
};

} // namespace morse::test
