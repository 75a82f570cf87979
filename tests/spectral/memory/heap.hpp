// A program that uses this header has its own malloc, aligned_alloc and free.
#pragma once

#include <cstddef>
#include <functional>

namespace morse::test {

/// The most scratch memory that all threads hold at once during `body`, in bytes as the allocator is asked
/// for them. It runs in a new process, where no thread has kept any from earlier calls.
std::size_t scratch_peak(const std::function<void()>& body);

/// Runs `body` with every request to malloc refused, and returns how many there were.
int refusing_malloc(const std::function<void()>& body);

} // namespace morse::test
