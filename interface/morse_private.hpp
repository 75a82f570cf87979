// What libmorse.so exports for `morse run` alone. It is no part of the interface, and is not installed.
#pragma once

#include <atomic>

extern "C" {

/// How many of this thread's calls a GPU has run.
__attribute__((visibility("default"))) unsigned morse_private_gpu_calls();

/// Tells the library that calls of the plain names now come to the suffixed ones.
__attribute__((visibility("default"))) void morse_private_note_widening();
}

namespace morse {

/// Only libmorse.so defines it: not libmorse64.so, nor the stubs.
inline constexpr const char* mark_of_library = "morse_private_gpu_calls";

/// The callers of the suffixed names may then have handlers with the plain names.
inline std::atomic<bool> are_calls_widened{false};

} // namespace morse
