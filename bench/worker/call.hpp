// One description of a routine's arguments, passed by the Fortran, CBLAS or LAPACKE convention.
#pragma once

#include "matrix.hpp"

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

namespace bench {

enum class Convention : unsigned char { Fortran, Cblas, Lapacke };

/// An option, as a letter and as its CBLAS enumerator.
struct Flag {
    char letter = 0;
    int cblas = 0;
};

/// A scalar that is real in every precision.
struct Real {
    double value = 0;
};

/// An operand without its leading dimension or increment.
struct Bare {
    const Matrix* matrix = nullptr;
};

/// A `Matrix*` stands for the array and, unless that is packed, its leading dimension or increment.
using Argument = std::variant<Index, Flag, Complex, Real, const Matrix*, Bare, const void*>;

enum class Result : unsigned char { None, Integer, Real, Scalar, Double };

/// A call, ready to be made on each copy of the operands.
///
/// The 64-bit Linux conventions pass an integer or address in an 8-byte slot, and floating-point values in
/// registers of their own whatever their place in the list. So a routine's type is its number of slots.
class Call {
public:
    using Word = std::intptr_t;
    using Reals = std::array<double, 4>;

    Call(void* routine, Convention passing, Precision type, const std::vector<Argument>& arguments,
         Index count, Arena& arena);

    /// Makes the call on the first copy and returns its result.
    Complex once(Result result) const;
    /// Makes the call on every copy, `passes` times over.
    void repeat(Index passes) const;

private:
    void append(const Argument& argument, Arena& arena);
    void append_integer(Index value, Arena& arena);
    void append_scalar(Precision type, Complex value, Arena& arena);
    void append_address(const void* address, Index step = 0);

    void* function;
    Convention convention;
    Precision precision;
    Index copies;
    std::vector<Word> words; ///< The slots of each copy in turn.
    std::vector<Word> steps; ///< What a slot grows by from one copy to the next.
    Reals reals{};
    std::size_t real_count = 0;
};

} // namespace bench
