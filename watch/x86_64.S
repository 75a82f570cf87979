// A stub for each exported name. It touches no register that holds an argument, and leaves its Entry in r11.
#include "watch/frame.hpp"

    .macro stub name, is_plain
    .if \is_plain
    mov (%rsp), %r10
    shr $PAGE_SHIFT, %r10
    movzwl %r10w, %eax
    lea morse_watch_pages(%rip), %r11
    cmp (%r11, %rax, 8), %r10
    .endif
    lea .Lentry_\name(%rip), %r11
    .if \is_plain
    jne enter
    .endif
    jmp *(%r11)
    .endm

    .macro save_registers
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\i, FRAME_VECTORS + 16 * \i(%rsp)
    .endr
    .set .Loffset, FRAME_INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov %\register, .Loffset(%rsp)
    .set .Loffset, .Loffset + 8
    .endr
    .endm

    .macro restore_registers
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movaps FRAME_VECTORS + 16 * \i(%rsp), %xmm\i
    .endr
    .set .Loffset, FRAME_INTEGERS
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    mov .Loffset(%rsp), %\register
    .set .Loffset, .Loffset + 8
    .endr
    .endm

// The unwinder can pass this frame, since a host's xerbla_ may throw.
    .text
    .type enter, @function
enter:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $FRAME_SIZE, %rsp
    and $-16, %rsp
    save_registers
    mov %r11, FRAME_ENTRY(%rsp)
    mov 8(%rbp), %rax
    mov %rax, FRAME_CALLER(%rsp)
    lea 16(%rbp), %rax
    mov %rax, FRAME_CALLERS_STACK(%rsp)
    mov %rsp, %rdi
    call morse_watch_begin
    mov %rax, %r11
    restore_registers
    cmpq $0, FRAME_IS_TIMED(%rsp)
    jne 1f
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    jmp *%r11
1:
    .cfi_restore_state
    call *%r11
    save_registers
    mov %rsp, %rdi
    call morse_watch_end
    restore_registers
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size enter, . - enter

#include "watch/entries.inc"
