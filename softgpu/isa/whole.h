/*
 * Copies that other threads see whole. On a GPU an aligned access of up to 16 bytes never tears,
 * and libraries count on it: they put a flag and its data in one store. So each is one move here,
 * which memcpy does not promise. CPUs with AVX guarantee the same of aligned 16-byte moves.
 */
#pragma once

#include "softgpu/isa/lanes.h"

typedef uint32_t hrr_isa_quad __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t hrr_isa_any_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t hrr_isa_any_u32 __attribute__((aligned(1), may_alias));
typedef uint16_t hrr_isa_any_u16 __attribute__((aligned(1), may_alias));

/* The CPU has no move of 12 bytes, so these go through the aligned 16 that hold them. */
void hrr_isa_read_triple(void *to, const void *shared);
void hrr_isa_write_triple(void *shared, const void *from);

/* `size` is 1, 2, 4, 8 or 16. */
HRR_ISA_INLINE void hrr_isa_copy_once(void *to, const void *from, size_t size)
{
    if (size == 16)
        *(volatile hrr_isa_quad *)to = *(const volatile hrr_isa_quad *)from;
    else if (size == 8)
        *(volatile hrr_isa_any_u64 *)to = *(const volatile hrr_isa_any_u64 *)from;
    else if (size == 4)
        *(volatile hrr_isa_any_u32 *)to = *(const volatile hrr_isa_any_u32 *)from;
    else if (size == 2)
        *(volatile hrr_isa_any_u16 *)to = *(const volatile hrr_isa_any_u16 *)from;
    else
        *(volatile uint8_t *)to = *(const volatile uint8_t *)from;
}

HRR_ISA_INLINE void hrr_isa_copy_pieces(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t done = 0;

    for (; size - done >= 16; done += 16)
        hrr_isa_copy_once(to + done, from + done, 16);
#pragma GCC unroll 4
    for (size_t piece = 8; piece > 0; piece /= 2) {
        if (size & piece) {
            hrr_isa_copy_once(to + done, from + done, piece);
            done += piece;
        }
    }
}

/* Copies any size between `shared` memory and `own`, in the widest pieces that it can. */
HRR_ISA_INLINE void hrr_isa_copy_whole(uint8_t *shared, uint8_t *own, size_t size, bool is_write)
{
    if (size == 12 && is_write)
        hrr_isa_write_triple(shared, own);
    else if (size == 12)
        hrr_isa_read_triple(own, shared);
    else
        hrr_isa_copy_pieces(is_write ? shared : own, is_write ? own : shared, size);
}
