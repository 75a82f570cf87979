// The checks that the routines of morse_bits.h share.
#pragma once

#include "core/bit_view.hpp"
#include "interface/first_illegal.hpp"
#include "morse_bits.h"

namespace morse::interface {

inline bool is_algebra(int algebra)
{
    return algebra == MORSE_BITS_BOOLEAN || algebra == MORSE_BITS_GF2;
}

inline bits::Algebra algebra_of(int algebra)
{
    return algebra == MORSE_BITS_BOOLEAN ? bits::Algebra::Boolean : bits::Algebra::Gf2;
}

/// No address space holds a larger matrix, and below this no index overflows.
inline bool is_bit_count(Index size)
{
    return size >= 0 && size <= Index{1} << 56;
}

/// Whether there is a matrix of these sizes, however illegal, and it is not empty.
template <class W>
bool has_bits(const bits::BitView<W>& A)
{
    return A.rows > 0 && A.cols > 0 && is_bit_count(A.rows) && is_bit_count(A.cols);
}

template <class W>
bool has_legal_data(const bits::BitView<W>& A)
{
    return A.data != nullptr || !has_bits(A);
}

template <class W>
bool has_legal_stride(const bits::BitView<W>& A)
{
    Index words = 0;
    return has_bits(A) ? A.stride >= A.words() && !__builtin_mul_overflow(A.rows, A.stride, &words) &&
                             is_bit_count(words)
                       : A.stride >= 0;
}

} // namespace morse::interface
