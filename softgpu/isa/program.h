/* A loaded image, and the instructions that have been decoded from it so far. */
#pragma once

#include "common/arena.h"
#include "softgpu/isa/instruction.h"

#include <pthread.h>
#include <stdatomic.h>

struct hrr_isa_step {
    /* The step that lies after this one, once it has been decoded. */
    _Atomic(struct hrr_isa_step *) next;
    uint64_t end; /* the address after it. Every part of an instruction but the last is empty */
    struct hrr_isa_instruction instruction;
    uint64_t pc;
};

struct hrr_isa_program {
    enum hrr_isa_arch arch;
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    /* One for each whole word of the image and each wave size. They are read without the lock. */
    _Atomic(struct hrr_isa_step *) *decoded;
    pthread_mutex_t lock;
    struct hrr_arena arena;
};

/* Where the instruction that starts at the image's word `index` is kept, once it is decoded. */
static inline _Atomic(struct hrr_isa_step *) *
hrr_isa_program_slot(const struct hrr_isa_program *program, size_t index, unsigned wave_size)
{
    return &program->decoded[(wave_size == HRR_ISA_LANES ? 0 : program->size / 4) + index];
}

/*
 * Decodes the first instruction from there on that does anything, and returns its first part.
 * Returns NULL without memory.
 */
struct hrr_isa_step *hrr_isa_program_decode(struct hrr_isa_program *program, size_t index,
                                            unsigned wave_size);
