// A stub for each exported name. It touches no register that holds an argument, and leaves its Entry in x16.
#include "watch/frame.hpp"

    .macro stub name, is_plain
    adrp x16, .Lentry_\name
    add x16, x16, :lo12:.Lentry_\name
    .if \is_plain
    lsr x9, x30, #PAGE_SHIFT
    and x10, x9, #0xffff
    adrp x11, morse_watch_pages
    add x11, x11, :lo12:morse_watch_pages
    ldr x10, [x11, x10, lsl #3]
    cmp x9, x10
    b.eq 1f
    b enter
1:
    .endif
    ldr x17, [x16]
    br x17
    .endm

// `move` is str or ldr.
    .macro each_register move
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    \move q\i, [sp, #FRAME_VECTORS + 16 * \i]
    .endr
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
    \move x\i, [sp, #FRAME_INTEGERS + 8 * \i]
    .endr
    .endm

// The unwinder can pass this frame, since a host's xerbla_ may throw.
    .text
    .balign 16
    .type enter, %function
enter:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    sub sp, sp, #FRAME_SIZE
    each_register str
    str x16, [sp, #FRAME_ENTRY]
    str x30, [sp, #FRAME_CALLER]
    add x9, x29, #16
    str x9, [sp, #FRAME_CALLERS_STACK]
    mov x0, sp
    bl morse_watch_begin
    mov x17, x0
    each_register ldr
    ldr x9, [sp, #FRAME_IS_TIMED]
    cbnz x9, 1f
    mov sp, x29
    .cfi_remember_state
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    br x17
1:
    .cfi_restore_state
    blr x17
    each_register str
    mov x0, sp
    bl morse_watch_end
    each_register ldr
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size enter, . - enter

#include "watch/entries.inc"
