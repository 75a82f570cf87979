#include "sparse/status.hpp"

#include <cstdarg>
#include <cstdio>

namespace morse::sparse {

Failure failure(Status status, const char* format, ...)
{
    Failure made{status};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    return made;
}

} // namespace morse::sparse
