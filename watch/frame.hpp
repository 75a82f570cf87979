// What the stubs in assembly and the C++ behind them share. The assembler reads only the macros.
#pragma once

#define FRAME_VECTORS 320
#define FRAME_INTEGERS 448
#define FRAME_ENTRY 528
#define FRAME_CALLER 536
#define FRAME_CALLERS_STACK 544
#define FRAME_IS_TIMED 552
#define FRAME_SIZE 896
#define PAGE_SHIFT 12

#ifndef __ASSEMBLER__

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "watch/routine.hpp"

namespace morse::watch {

/// One exported name.
struct Entry {
    std::atomic<void*> next; ///< Where its stub jumps: at first to the code that calls morse_watch_begin.
    const char* name;
    std::uintptr_t is_plain;       ///< The name does not say how wide the caller's integers are.
    std::atomic<void*> targets[2]; ///< The library's functions for 32-bit and for 64-bit integers.
    std::atomic<const Routine*> routine;
};

/// One call, at the top of the stack.
struct Frame {
    std::uintptr_t stack[40]; ///< The arguments beyond the registers, copied for a call that returns to us.
    std::byte vectors[8][16];
    std::uintptr_t integers[10];
    Entry* entry;
    const void* caller;
    const std::uintptr_t* callers_stack;
    std::uintptr_t is_timed;

    const Routine* routine;
    Arguments arguments;
    std::int64_t start;
    unsigned gpu_calls;
};

static_assert(offsetof(Frame, vectors) == FRAME_VECTORS && offsetof(Frame, integers) == FRAME_INTEGERS);
static_assert(offsetof(Frame, entry) == FRAME_ENTRY && offsetof(Frame, caller) == FRAME_CALLER);
static_assert(offsetof(Frame, callers_stack) == FRAME_CALLERS_STACK);
static_assert(offsetof(Frame, is_timed) == FRAME_IS_TIMED && sizeof(Frame) <= FRAME_SIZE);
static_assert(sizeof(Entry) == 48);

#if defined(__x86_64__)
inline constexpr int argument_registers = 6;
#else
inline constexpr int argument_registers = 8;
#endif

} // namespace morse::watch

extern "C" {

/// The pages of code that have called, by the low 16 bits of their numbers. A number is complemented if the
/// code has 64-bit integers, so a stub that finds its caller's may go straight on.
extern std::atomic<std::uintptr_t> morse_watch_pages[1U << 16U];

/// Returns the function to call. Unless it sets is_timed, the stub jumps there and is out of the way.
void* morse_watch_begin(morse::watch::Frame* frame);
void morse_watch_end(const morse::watch::Frame* frame);
}

#endif
