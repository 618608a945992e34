/* What flat, buffer and LDS instructions do with their registers, once addresses are known. */
#pragma once

#include "softgpu/isa/access.h"

/* The variant of an atomic opcode. Its size comes from its types. */
enum hrr_isa_atomic {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP, /* stores the first datum if it finds the second */
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_FROM,
    ATOMIC_MIN_SIGNED,
    ATOMIC_MIN_UNSIGNED,
    ATOMIC_MAX_SIGNED,
    ATOMIC_MAX_UNSIGNED,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_MASK_OR,
    ATOMIC_WRAP,
    ATOMIC_COMPARE_STORE, /* stores the second datum if it finds the first */
    ATOMIC_COMPARE_STORE_FLOAT,
    ATOMIC_ADD_FLOAT,
    ATOMIC_MIN_FLOAT,
    ATOMIC_MAX_FLOAT,
    ATOMIC_ADD_HALVES,
    ATOMIC_ADD_BFLOATS,
};

/* Applies an atomic of 4 or 8 bytes to host memory, and returns the value that it found. */
uint64_t hrr_isa_atomic_apply(enum hrr_isa_atomic operation, void *host, uint32_t size,
                              uint64_t first, uint64_t second);

/* These read the opcode: the variant of a load or store is its size in bytes. */
void hrr_isa_transfer_load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           const struct hrr_isa_addresses *addresses);
void hrr_isa_transfer_store(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction,
                            const struct hrr_isa_addresses *addresses);
void hrr_isa_transfer_atomic(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction,
                             const struct hrr_isa_addresses *addresses);

/* The bytes of memory that an atomic opcode changes. */
static inline uint32_t hrr_isa_atomic_size(const struct hrr_isa_opcode *opcode)
{
    return 4U * hrr_isa_type_words(opcode->types[opcode->types[0] != NONE ? 0 : 1 + HRR_ISA_DATA]);
}
