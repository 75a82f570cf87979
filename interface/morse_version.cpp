#include "morse.h"

namespace {

void give(int* destination, int value)
{
    if (destination != nullptr) {
        *destination = value;
    }
}

} // namespace

int MORSE_Version(int* major, int* minor, int* patch)
{
    give(major, MORSE_BUILD_VERSION_MAJOR);
    give(minor, MORSE_BUILD_VERSION_MINOR);
    give(patch, MORSE_BUILD_VERSION_PATCH);
    return MORSE_SUCCESS;
}

/// Fortran's `call morse_version(major, minor, patch)`.
extern "C" MORSE_API void morse_version_(int* major, int* minor, int* patch)
{
    MORSE_Version(major, minor, patch);
}
