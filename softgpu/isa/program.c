#include "softgpu/isa/program.h"

#include "softgpu/isa/wave.h"

#include <stdlib.h>
#include <string.h>

struct hrr_isa_program *hrr_isa_program_create(enum hrr_isa_arch arch, uint64_t address,
                                               const void *bytes, size_t size,
                                               struct hrr_error *error)
{
    struct hrr_isa_program *program = calloc(1, sizeof *program);

    if (program)
        program->decoded = calloc(2 * (size / 4) + 1, sizeof *program->decoded);
    if (!program || !program->decoded) {
        free(program);
        hrr_fail_memory(error);
        return NULL;
    }
    program->arch = arch;
    program->address = address;
    program->bytes = bytes;
    program->size = size;
    pthread_mutex_init(&program->lock, NULL);
    return program;
}

void hrr_isa_program_destroy(struct hrr_isa_program *program)
{
    if (!program)
        return;
    pthread_mutex_destroy(&program->lock);
    hrr_arena_free(&program->arena);
    free(program->decoded);
    free(program);
}

static unsigned decode_at(const struct hrr_isa_program *program, size_t offset, unsigned wave_size,
                          struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS])
{
    size_t left = program->size - offset;
    uint32_t words[HRR_ISA_MAX_WORDS] = {0};

    memcpy(words, program->bytes + offset, left < sizeof words ? left : sizeof words);
    return hrr_isa_decode(program->arch, wave_size, words, parts);
}

struct hrr_isa_step *hrr_isa_program_decode(struct hrr_isa_program *program, size_t index,
                                            unsigned wave_size)
{
    struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS];
    size_t offset = 4 * index;
    unsigned count = decode_at(program, offset, wave_size, parts);
    struct hrr_isa_step *steps;

    /* Waits and hints are up to a third of RDNA's code. */
    while (count == 1 && parts->run == hrr_isa_ignore &&
           offset + parts->size + 4 <= program->size) {
        offset += parts->size;
        count = decode_at(program, offset, wave_size, parts);
    }
    pthread_mutex_lock(&program->lock);
    steps = hrr_arena_alloc(&program->arena, count * sizeof *steps);
    pthread_mutex_unlock(&program->lock);
    if (!steps)
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        steps[i].instruction = parts[i];
        steps[i].pc = program->address + offset;
        steps[i].end = steps[i].pc + parts[i].size;
        atomic_init(&steps[i].next, i + 1 < count ? &steps[i + 1] : NULL);
    }

    /* Two threads may both get here. They publish equal steps, so either may win. */
    atomic_store_explicit(hrr_isa_program_slot(program, index, wave_size), steps,
                          memory_order_release);
    return steps;
}
