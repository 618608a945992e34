#include "softgpu/isa/program.h"

#include <stdlib.h>
#include <string.h>

struct hrr_isa_program *hrr_isa_program_create(enum hrr_isa_arch arch, uint64_t address,
                                               const void *bytes, size_t size,
                                               struct hrr_error *error)
{
    struct hrr_isa_program *program = calloc(1, sizeof *program);

    if (program)
        program->decoded = calloc(size / 4 + 1, sizeof *program->decoded);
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

struct hrr_isa_step *hrr_isa_program_decode(struct hrr_isa_program *program, size_t index)
{
    size_t left = program->size - 4 * index;
    uint32_t words[2] = {0};
    struct hrr_isa_step *step;

    memcpy(words, program->bytes + 4 * index, left < sizeof words ? left : sizeof words);
    pthread_mutex_lock(&program->lock);
    step = hrr_arena_alloc(&program->arena, sizeof *step);
    pthread_mutex_unlock(&program->lock);
    if (!step)
        return NULL;

    /* Two threads may both get here. They publish equal steps, so either may win. */
    hrr_isa_decode(program->arch, words, &step->instruction);
    atomic_store_explicit(&program->decoded[index], step, memory_order_release);
    return step;
}
