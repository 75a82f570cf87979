// A shared library with a host's error handler, as R and Octave have.
#include <cstdio>

extern "C" void xerbla_(const char* name, const int* position, std::size_t length)
{
    std::printf("own handler: %.*s %d\n", static_cast<int>(length), name, *position);
}
