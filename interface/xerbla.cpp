// The default xerbla_, alone in its file so that a statically linked host can replace it.
#include <cctype>

#include "interface/errors.hpp"
#include "interface/host_handlers.hpp"

namespace morse::interface {
namespace {

/// C callers may omit the length, so the name also ends where an identifier would.
int name_length(const char* name, StringLength claimed)
{
    constexpr int longest = 32;
    const auto low_bits = static_cast<int>(claimed);
    const int limit = low_bits > 0 && low_bits < longest ? low_bits : longest;
    int length = 0;
    while (length < limit &&
           (std::isalnum(static_cast<unsigned char>(name[length])) != 0 || name[length] == '_')) {
        ++length;
    }
    return length;
}

} // namespace

extern "C" void morse_default_xerbla(const char* name, const Int* position, StringLength length)
{
    if (const auto host = reinterpret_cast<FortranHandler>(find_hidden_handler(xerbla_name()))) {
        host(name, position, length);
    } else {
        print_error(name, name_length(name, length), *position);
    }
}

} // namespace morse::interface

extern "C" __attribute__((weak, alias("morse_default_xerbla"))) void
xerbla_(const char* name, const morse::interface::Int* position, morse::interface::StringLength length);
