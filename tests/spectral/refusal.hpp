// A program that uses this header has its own aligned_alloc, from which the library takes its scratch memory.
#pragma once

#include <functional>

namespace morse::test {

/// Runs `body` on a new thread, which has no scratch memory yet. It is granted so many allocations, and
/// refused the rest. Returns whether any was refused.
bool refusing_memory(int granted, const std::function<void()>& body);

} // namespace morse::test
