/* See loader_routes.h. C cannot promise a tail call at every level of optimisation. */
#include <cet.h>

/* Calls the router with the three arguments and the return address, then jumps to its answer. */
.macro wrapper name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    _CET_ENDBR
    mov (%rsp), %rcx
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    call hrr_loader_route_\name
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp *%rax
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    wrapper dlopen
    wrapper dlmopen
    wrapper dlsym
    wrapper dlvsym

    .section .note.GNU-stack, "", @progbits
