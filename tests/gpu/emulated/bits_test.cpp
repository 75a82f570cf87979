// Our CUDA kernels for matrices of bits, on emulated blocks and warps.
#include "gpu/cuda/bits.hpp"

#include <gtest/gtest.h>

#include "bits/views.hpp"

namespace morse::test {
namespace {

using bits::Logic;
using runtime::BitKernel;

/// A kernel may change the rest of a row's last word, so the elements are copied out.
Bits result(BitKernel kernel, const bits::In& A, const bits::In& B, const Bits& old)
{
    const Bits C = old.copy();
    gpu::cuda::run_bits(nullptr, kernel, A, B, out(C));
    return combination('a', C, C, old);
}

TEST(BitKernels, Products)
{
    Random random(1);
    const int sizes[][3] = {{1, 1, 1}, {3, 70, 0}, {260, 65, 130}, {9, 2100, 70}, {2, 64, 2100}};
    for (const auto& [m, n, k] : sizes) {
        const Bits A(random, m, k, 4);
        const Bits B(random, k, n, 3);
        const Bits C(random, m, n);
        for (const Logic sum : {Logic::Or, Logic::Xor}) {
            for (const auto kind : {BitKernel::FourRussians, BitKernel::Cubic}) {
                EXPECT_EQ(
                    result({kind, sum}, in(A), in(B), C).difference_from(product(sum == Logic::Xor, A, B, C)),
                    "")
                    << m << " x " << n << " x " << k;
            }
        }
    }
    const Bits U(random, 1030, 1030);
    EXPECT_EQ(result({BitKernel::FourRussians, Logic::Xor}, in(U, true), in(U, true), U)
                  .difference_from(product(true, upper(U), upper(U), U)),
              "");
}

TEST(BitKernels, Elementwise)
{
    Random random(2);
    const Bits A(random, 100, 300);
    const Bits B(random, 100, 300);
    const Bits C(random, 100, 300);
    for (const Logic logic : {Logic::And, Logic::Or, Logic::Xor, Logic::Copy, Logic::Zero}) {
        EXPECT_EQ(result({BitKernel::Combine, logic}, in(A), in(B), C)
                      .difference_from(combination("&|^a0"[static_cast<int>(logic)], A, B, C)),
                  "");
    }
    const Bits D(random, 600, 600, 64);
    for (const int first : {-1, 599, 300, 257, 0}) {
        D.set(first >= 0 ? first : 1, std::max(first, 0), true);
        EXPECT_EQ(static_cast<int64_t>(
                      result({BitKernel::FindDiagonal}, in(D), in(D), Bits(random, 1, 64)).data[0]),
                  first);
    }
}

} // namespace
} // namespace morse::test
