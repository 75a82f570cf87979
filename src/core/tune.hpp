#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                                                    \
    ([](long d) {                                                                                            \
        static const char* t = std::getenv("T_" name);                                                       \
        static const long v = t ? std::atol(t) : -1;                                                         \
        return v >= 0 ? v : d;                                                                               \
    }(value))
