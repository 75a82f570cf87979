// The simulated device's kernels for matrices of bits, on the CPU's routines.
#pragma once

#include "bits/bits.hpp"
#include "simulator.hpp"

namespace morse::gpu::simulated {

inline void run_bits(int device, runtime::BitKernel kernel, const bits::In& A, const bits::In& B,
                     const bits::Out& C)
{
    for (const bits::In& X : {A, B, C.in()}) {
        const Index words = X.rows * X.stride;
        require(words == 0 || Simulator::get().owner(X.data, words * Index{sizeof(bits::Word)}) == device,
                "bits in the device's memory");
    }
    require(C.rows > 0 && C.cols > 0, "an output that is not empty");
    if (kernel.kind == runtime::BitKernel::Combine) {
        bits::combine(kernel.logic, A, B, C);
    } else if (kernel.kind == runtime::BitKernel::FindDiagonal) {
        C.data[0] = static_cast<bits::Word>(bits::find_on_diagonal(A));
    } else {
        bits::multiply(
            {kernel.logic == bits::Logic::Or ? bits::Algebra::Boolean : bits::Algebra::Gf2, A, B, C});
    }
}

} // namespace morse::gpu::simulated
