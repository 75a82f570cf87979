// Arguments that know how to cross the Fortran and the C interfaces, so that a call is written once for both.
#pragma once

#include <type_traits>

#include "support/operand.hpp"

namespace morse::test {

/// An option: a letter in Fortran, an enumerator in CBLAS.
struct Flag {
    char letter;  ///< In upper case.
    char spelled; ///< As it is passed, in either case.
    int enumerator;
};

inline constexpr Flag no_transpose{'N', 'N', 111};
inline constexpr Flag lower{'L', 'L', 122};
inline constexpr Flag non_unit{'N', 'N', 131};
inline constexpr Flag left{'L', 'L', 141};

/// A number of the routine's own type.
struct Scalar {
    explicit Scalar(Value value) : wide(value), narrow(value) {}
    Value wide;
    std::complex<float> narrow;
};

/// A number that is real in a complex routine too.
struct RealScalar {
    explicit RealScalar(Value value) : scalar(value.real()) {}
    Scalar scalar;
};

template <class Argument>
const void* by_reference(Precision precision, const Argument& argument)
{
    if constexpr (std::is_same_v<Argument, Flag>) {
        return &argument.spelled;
    } else if constexpr (std::is_same_v<Argument, Scalar>) {
        return precision.is_single() ? static_cast<const void*>(&argument.narrow) : &argument.wide;
    } else if constexpr (std::is_same_v<Argument, RealScalar>) {
        return by_reference(precision, argument.scalar);
    } else if constexpr (std::is_arithmetic_v<Argument>) {
        return &argument;
    } else if constexpr (std::is_pointer_v<Argument>) {
        return argument;
    } else {
        return argument.data();
    }
}

template <class Real, bool IsComplex, class Argument>
auto by_value(Precision precision, const Argument& argument)
{
    if constexpr (std::is_same_v<Argument, Flag>) {
        return argument.enumerator;
    } else if constexpr (std::is_same_v<Argument, Scalar> && !IsComplex) {
        return static_cast<Real>(argument.wide.real());
    } else if constexpr (std::is_same_v<Argument, RealScalar>) {
        return static_cast<Real>(argument.scalar.wide.real());
    } else if constexpr (std::is_arithmetic_v<Argument>) {
        return argument;
    } else {
        return by_reference(precision, argument);
    }
}

/// Calls an exported function whose parameters have exactly these types.
template <class Result, class... Arguments>
Result invoke(void* function, Arguments... arguments)
{
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

/// The library's function of this name. Throws if there is none.
void* exported(const std::string& name);

std::string describe(int number);
std::string describe(char letter);
std::string describe(const Value& value);
std::string describe(const Flag& flag);
std::string describe(const Scalar& scalar);
std::string describe(const RealScalar& real);
std::string describe(const Operand& operand);
std::string describe(const Pivots& pivots);
std::string describe(const void* pointer);

} // namespace morse::test
