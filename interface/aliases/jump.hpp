// A further name for a function, also one in another library, whatever its arguments.
#pragma once

#if defined(__x86_64__)
#define MORSE_JUMP_TO(target) "endbr64\n jmp " #target "@PLT"
#else
#define MORSE_JUMP_TO(target) "hint 34\n b " #target
#endif

/// Weak, so that a definition elsewhere wins.
#define MORSE_JUMP(name, target)                                                                             \
    asm(".pushsection .text\n .p2align 2\n .weak " #name "\n .type " #name ", %function\n" #name             \
        ":\n" MORSE_JUMP_TO(target) "\n .size " #name ", . - " #name "\n .popsection");
