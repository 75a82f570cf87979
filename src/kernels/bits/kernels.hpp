// Kernels for matrices of bits.
#pragma once

#include "core/bit_view.hpp"

namespace morse::kernels {

/// A way to multiply, on one thread, whose time depends only on the sizes.
struct DenseBitProduct {
    /// Of the largest C that it takes. The depth has no limit.
    Index most_rows;
    Index most_cols;
    /// It works on so many columns at once, however few there are.
    Index strip_cols;
    /// The cycles that a strip takes for a word of A.
    double cycles;
    /// Preparing a strip of B costs as much as so many rows of A.
    double extra_rows;
    /// In words.
    Index (*memory)(Index rows, Index cols, Index depth);
    void (*multiply)(const bits::Product& product, bits::Word* memory);
};

struct BitKernels {
    static constexpr Index most_transposed = 512;

    Index lanes;
    DenseBitProduct four_russians;
    /// For GF(2), on a processor with GFNI. Null if this instruction set has no such kernel.
    const DenseBitProduct* gfni;
    /// For factors without a triangle: with an eighth less work and more memory where that pays, or else the
    /// same.
    const DenseBitProduct* gfni_in_seven;

    /// c = a logic b on whole words, for And, Or and Xor. c may be a or b.
    void (*combine)(bits::Logic logic, Index words, const bits::Word* a, const bits::Word* b, bits::Word* c);
    /// The sum of the words of a & b.
    bits::Word (*dot)(bits::Algebra algebra, Index words, const bits::Word* a, const bits::Word* b);
    /// For at most `most_transposed` rows.
    void (*transpose)(const bits::In& A, const bits::Out& B);
};

} // namespace morse::kernels
