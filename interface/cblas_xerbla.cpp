// The default cblas_xerbla, alone in its file so that a statically linked host can replace it.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "interface/errors.hpp"
#include "interface/host_handlers.hpp"

namespace morse::interface {

extern "C" void morse_default_cblas_xerbla(Int position, const char* name, const char* form, ...)
{
    char detail[256];
    std::va_list arguments;
    va_start(arguments, form);
    std::vsnprintf(detail, sizeof detail, form != nullptr ? form : "", arguments);
    va_end(arguments);

    if (const auto host = reinterpret_cast<CblasHandler>(find_hidden_handler(cblas_xerbla_name()))) {
        host(position, name, "%s", detail);
    } else {
        print_error(name, static_cast<int>(std::strlen(name)), position);
        std::fputs(detail, stderr);
    }
}

} // namespace morse::interface

extern "C" __attribute__((weak, alias("morse_default_cblas_xerbla"))) void
cblas_xerbla(CBLAS_INT position, const char* name, const char* form, ...);
