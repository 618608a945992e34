/* What flat, buffer and LDS instructions do with their registers, once addresses are known. */
#pragma once

#include "softgpu/isa/access.h"

/* The variant of an atomic meaning. Its size comes from its types. */
enum hrr_isa_atomic {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP, /* stores the first datum if it finds the second */
    ATOMIC_COMPARE_SWAP_FLOAT,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_FROM,
    ATOMIC_SUBTRACT_OR_ZERO,
    ATOMIC_SUBTRACT_OR_KEEP,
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

/* These read the meaning: the variant of a load or store is its size in bytes. */
void hrr_isa_transfer_load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           const struct hrr_isa_addresses *addresses);
void hrr_isa_transfer_store(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction,
                            const struct hrr_isa_addresses *addresses);
void hrr_isa_transfer_atomic(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction,
                             const struct hrr_isa_addresses *addresses);

/* The second half of a load: puts the rows that it read, which this may change, in their place. */
void hrr_isa_transfer_deliver(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t *rows);

/* The place in LDS that M0 names, for instructions whose lanes follow one another there. */
static inline uint32_t hrr_isa_lds_base(const struct hrr_isa_wave *wave)
{
    return wave->sgprs[HRR_ISA_M0] & (wave->architecture->max_lds > 0x10000 ? 0x3ffff : 0xffff);
}

/* The bytes of memory that an atomic meaning changes. */
static inline uint32_t hrr_isa_atomic_size(const struct hrr_isa_meaning *meaning)
{
    return 4U *
           hrr_isa_type_words(meaning->types[meaning->types[0] != NONE ? 0 : 1 + HRR_ISA_DATA]);
}

static inline bool hrr_isa_atomic_compares(const struct hrr_isa_meaning *meaning)
{
    return meaning->variant == ATOMIC_COMPARE_SWAP ||
           meaning->variant == ATOMIC_COMPARE_SWAP_FLOAT ||
           meaning->variant == ATOMIC_COMPARE_STORE ||
           meaning->variant == ATOMIC_COMPARE_STORE_FLOAT;
}
