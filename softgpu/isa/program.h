/* A loaded image, and the instructions that have been decoded from it so far. */
#pragma once

#include "common/arena.h"
#include "softgpu/isa/instruction.h"

#include <pthread.h>
#include <stdatomic.h>

struct hrr_isa_program {
    enum hrr_isa_arch arch;
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    /* One for each whole word of the image. Each is set once, and read without the lock. */
    _Atomic(const struct hrr_isa_instruction *) *decoded;
    pthread_mutex_t lock;
    struct hrr_arena arena;
};

/* Decodes the instruction that starts at the image's word `index`. Returns NULL without memory. */
const struct hrr_isa_instruction *hrr_isa_program_decode(struct hrr_isa_program *program,
                                                         size_t index);
