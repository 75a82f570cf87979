#include "morse.h"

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
