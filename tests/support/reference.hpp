// The routines that ours are compared with.
#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace morse::test {

/// The system's reference LAPACK, bound to itself and not to the library under test.
inline void* reference(const std::string& name)
{
    static void* const library = dlmopen(LM_ID_NEWLM, MORSE_REFERENCE_LAPACK, RTLD_NOW);
    void* function = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
    if (function == nullptr) {
        throw std::runtime_error("no " + name + " in " MORSE_REFERENCE_LAPACK);
    }
    return function;
}

} // namespace morse::test
