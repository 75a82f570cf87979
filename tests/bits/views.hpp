// The library's views of a test's matrix.
#pragma once

#include "bits/oracle.hpp"
#include "core/bit_view.hpp"

namespace morse::test {

inline bits::Out out(const Bits& A)
{
    return {A.data, A.rows, A.cols, A.ld};
}

inline bits::In in(const Bits& A, bool is_upper = false)
{
    return is_upper ? out(A).upper() : out(A).in();
}

} // namespace morse::test
