#include "morse.h"

#include <algorithm>
#include <climits>
#include <cstdint>

#include "runtime/thread_count.hpp"

int MORSE_Set_Num_Threads(int threads)
{
    if (threads < 0) {
        return MORSE_ERR_ILLEGAL_VALUE;
    }
    morse::runtime::set_thread_limit(threads);
    return MORSE_SUCCESS;
}

int MORSE_Get_Num_Threads()
{
    return morse::runtime::thread_limit();
}

// Their Fortran forms, for each kind of integer.
extern "C" {

MORSE_API void morse_set_num_threads_(const int* threads, int* info)
{
    *info = MORSE_Set_Num_Threads(*threads);
}

MORSE_API void morse_set_num_threads_64_(const std::int64_t* threads, std::int64_t* info)
{
    *info = MORSE_Set_Num_Threads(static_cast<int>(std::clamp<std::int64_t>(*threads, INT_MIN, INT_MAX)));
}

MORSE_API void morse_get_num_threads_(int* threads)
{
    *threads = MORSE_Get_Num_Threads();
}

MORSE_API void morse_get_num_threads_64_(std::int64_t* threads)
{
    *threads = MORSE_Get_Num_Threads();
}
}
