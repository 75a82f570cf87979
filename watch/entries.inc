// The part of the stubs that is the same on every processor. It needs the macro `stub NAME, IS_PLAIN`.

    .macro entry name, is_plain
    .section .rodata
.Lname_\name:
    .asciz "\name"
    .data
    .balign 8
.Lentry_\name:
    .quad enter, .Lname_\name, \is_plain, 0, 0, 0
    .text
    .balign 16
    .globl \name
    .type \name, %function
\name:
    stub \name, \is_plain
    .size \name, . - \name
    .endm

    .macro plain name
    entry \name, 1
    .endm

    .macro any_width name
    entry \name, 0
    .endm

    .data
    .balign 8
    .globl morse_watch_entries
    .hidden morse_watch_entries
morse_watch_entries:

    .text
    .cfi_startproc
#include "names.inc"
    .cfi_endproc

    .macro text name, file
    .section .rodata
    .globl \name
    .hidden \name
\name:
    .incbin "\file"
    .byte 0
    .endm

    text morse_watch_signatures, signatures.txt
    text morse_watch_ours, ours.txt

    .section .note.GNU-stack, "", %progbits
