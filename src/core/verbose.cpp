#include "core/verbose.hpp"

#include <cstdarg>
#include <cstdio>

namespace morse {

void log_line(const char* format, ...)
{
    char text[256];
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // One write, so that lines from several threads stay whole.
    std::fprintf(stderr, "morse: %s\n", text);
}

} // namespace morse
