#include "morse.h"

#include <cstdint>

namespace {

template <class Integer>
void give(Integer* destination, int value)
{
    if (destination != nullptr) {
        *destination = value;
    }
}

template <class Integer>
void give_version(Integer* major, Integer* minor, Integer* patch)
{
    give(major, MORSE_BUILD_VERSION_MAJOR);
    give(minor, MORSE_BUILD_VERSION_MINOR);
    give(patch, MORSE_BUILD_VERSION_PATCH);
}

} // namespace

int MORSE_Version(int* major, int* minor, int* patch)
{
    give_version(major, minor, patch);
    return MORSE_SUCCESS;
}

// Fortran's `call morse_version(major, minor, patch)`, for each kind of integer.
extern "C" {

MORSE_API void morse_version_(int* major, int* minor, int* patch)
{
    give_version(major, minor, patch);
}

MORSE_API void morse_version_64_(std::int64_t* major, std::int64_t* minor, std::int64_t* patch)
{
    give_version(major, minor, patch);
}
}
