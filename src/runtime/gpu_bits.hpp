// What the library asks of its GPU plug-in for matrices of bits.
#pragma once

#include "core/bit_view.hpp"

// NOLINTBEGIN(readability-identifier-naming): the handles of morse_bits.h. The plug-in derives from them.
struct morse_bits_sequence {};
struct morse_bits_gpu_matrix {
    morse::Index rows;
    morse::Index cols;
};
// NOLINTEND(readability-identifier-naming)

namespace morse::runtime {

struct BitKernel {
    /// FindDiagonal leaves what bits::find_on_diagonal gives in C's one word.
    enum Kind : unsigned char { Combine, FourRussians, Cubic, FindDiagonal };

    Kind kind = Combine;
    bits::Logic logic = bits::Logic::Copy; ///< In a product, what adds the terms.
};

/// Its arguments are legal. An action ignores those that it has no use for.
struct BitRequest {
    enum Action : unsigned char {
        CreateSequence, ///< Sets `sequence`.
        Wait,
        DestroySequence,
        Create, ///< Sets C, which gets the sizes of `host`.
        Destroy,
        Write,
        Read,
        FindDiagonal,
        Compute
    };

    Action action;
    morse_bits_sequence* sequence = nullptr;
    morse_bits_gpu_matrix* A = nullptr;
    morse_bits_gpu_matrix* B = nullptr;
    morse_bits_gpu_matrix* C = nullptr;
    bits::Out host{};
    BitKernel kernel{};
    bool is_upper = false;
};

} // namespace morse::runtime
