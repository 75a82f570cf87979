#include "support/arguments.hpp"

#include <cstdio>
#include <dlfcn.h>
#include <stdexcept>

namespace morse::test {

void* exported(const std::string& name)
{
    void* function = dlsym(RTLD_DEFAULT, name.c_str());
    if (function == nullptr) {
        throw std::runtime_error("the library does not export " + name);
    }
    return function;
}

std::string describe(int number)
{
    return std::to_string(number);
}

std::string describe(char letter)
{
    return {letter};
}

std::string describe(const Value& value)
{
    std::array<char, 64> text{};
    const int length = value.imag() == 0 ? std::snprintf(text.data(), text.size(), "%.17g", value.real())
                                         : std::snprintf(text.data(), text.size(), "%.17g%+.17gi",
                                                         value.real(), value.imag());
    return {text.data(), static_cast<std::size_t>(length)};
}

std::string describe(const Flag& flag)
{
    return describe(flag.spelled);
}

std::string describe(const Scalar& scalar)
{
    return describe(scalar.wide);
}

std::string describe(const RealScalar& real)
{
    return describe(real.scalar);
}

std::string describe(const Operand& operand)
{
    return describe(operand.data());
}

std::string describe(const Pivots& /*pivots*/)
{
    return "ipiv";
}

std::string describe(const void* pointer)
{
    return "@" + std::to_string(reinterpret_cast<std::uintptr_t>(pointer) % 64);
}

} // namespace morse::test
