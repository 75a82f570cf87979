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

    /// The largest share by which a column was longer than the pivot that was taken, from step `first` on.
    /// Lengths whose last digits would be subnormal do not count.
    double pivot_excess(Precision precision, int first = 0) const;
};

} // namespace morse::test
