/* How a vector instruction gets its sources and writes its result, whatever it computes. */
#pragma once

#include "softgpu/isa/rows.h"

/* What a vector instruction has computed, and has yet to write. */
struct hrr_isa_outcome {
    struct hrr_isa_rows result;
    uint64_t conditions;
    uint64_t lanes; /* that may be written */
};

/* Runs the meaning's lane functions, with every modifier and mode. */
hrr_isa_handler hrr_isa_run_vector;

/* The same, for an instruction on scalar registers. Its condition goes to SCC. */
hrr_isa_handler hrr_isa_run_uniform;

/* The same, on the low halves of the sources, and then on the high ones. */
hrr_isa_handler hrr_isa_run_packed;

/* plain.c. Fills in `places`, and returns the fastest handler that does what the meaning asks. */
hrr_isa_handler *hrr_isa_prepare(struct hrr_isa_instruction *instruction);

/* modifier.c. Changes no register. Returns false after refusing a mode that we lack. */
bool hrr_isa_evaluate(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                      struct hrr_isa_outcome *outcome);

/* dpp.c. Moves the first source between lanes, and returns the lanes that may be written. */
uint64_t hrr_isa_dpp_permute(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction, uint32_t *rows);
bool hrr_isa_dpp_is_valid(const struct hrr_isa_architecture *architecture, uint32_t control);

HRR_ISA_INLINE void hrr_isa_write_conditions(struct hrr_isa_wave *wave,
                                             const struct hrr_isa_instruction *instruction,
                                             uint64_t mask)
{
    hrr_isa_write_scalar(wave, &instruction->mask_destination, mask);
    if (instruction->meaning->flags & WRITES_EXEC)
        hrr_isa_set_mask(wave, HRR_ISA_EXEC, mask);
}

/* Whether the modes leave the meaning of an instruction without modifiers alone. */
HRR_ISA_INLINE bool hrr_isa_is_plain_now(const struct hrr_isa_wave *wave,
                                         const struct hrr_isa_instruction *instruction)
{
    const uint32_t usual = HRR_ISA_MODE_SUBNORMAL_IN_32 | HRR_ISA_MODE_SUBNORMAL_OUT_32 |
                           HRR_ISA_MODE_SUBNORMAL_IN_16_64 | HRR_ISA_MODE_SUBNORMAL_OUT_16_64;
    const uint32_t unusual = HRR_ISA_MODE_ROUND_32 | HRR_ISA_MODE_ROUND_16_64 |
                             HRR_ISA_MODE_F16_SATURATES | HRR_ISA_MODE_INDEXING;

    if (__builtin_expect((wave->mode & (usual | unusual)) == usual, true))
        return true;
    return !(wave->mode & HRR_ISA_MODE_INDEXING) && instruction->destination.type != F16X2 &&
           !hrr_isa_type_is_float(instruction->destination.type) &&
           !hrr_isa_type_is_float(instruction->sources[0].type);
}
