// Waiting for another thread without leaving the core.
#pragma once

namespace morse::runtime {

/// Polls for some tens of microseconds, which is cheaper than going through the kernel or OpenMP.
template <class Condition>
bool soon(const Condition& condition)
{
    for (int attempt = 0; attempt < 2000; ++attempt) {
        if (condition()) {
            return true;
        }
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        asm volatile("isb");
#endif
    }
    return false;
}

} // namespace morse::runtime
