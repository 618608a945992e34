/* Finds the words in a program's data that may be pointers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Most data fails this test, which spares it a lookup. */
static inline bool hrr_may_be_pointer(uint64_t word)
{
    return word >= UINT64_C(1) << 16 && word < UINT64_C(1) << 48;
}

/*
 * Finds the next such word from `*offset` on, and moves that on. Packed structs may hold a pointer
 * at any multiple of four bytes.
 */
static inline bool hrr_pointer_next(const void *data, size_t size, size_t *offset, uint64_t *word)
{
    while (*offset + sizeof *word <= size) {
        memcpy(word, (const uint8_t *)data + *offset, sizeof *word);
        *offset += sizeof(uint32_t);
        if (hrr_may_be_pointer(*word))
            return true;
    }
    return false;
}
