#include "softgpu/isa/vector.h"

static void run_modified(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *destination = &instruction->destination;
    struct hrr_isa_outcome outcome;

    if (!hrr_isa_evaluate(wave, instruction, &outcome))
        return;
    if (instruction->meaning->condition)
        hrr_isa_write_conditions(wave, instruction, outcome.conditions & outcome.lanes);
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, destination->index), outcome.result.words,
                       destination->words, outcome.lanes);
}

/* After s_set_gpr_idx_on, M0 says which operands move and by how many registers. */
static void run_indexed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_instruction moved = *instruction;
    struct hrr_isa_operand *operands[] = {&moved.sources[0], &moved.sources[1], &moved.sources[2],
                                          &moved.destination};
    uint32_t m0 = wave->sgprs[HRR_ISA_M0];

    for (unsigned i = 0; i < 4; i++) {
        if (operands[i]->kind == HRR_ISA_VGPR && hrr_isa_bit(m0, 12 + i) &&
            !hrr_isa_operand_move(operands[i], hrr_isa_bits(m0, 7, 0))) {
            hrr_isa_refuse(wave, instruction);
            return;
        }
    }
    run_modified(wave, &moved);
}

void hrr_isa_run_vector(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (wave->mode & HRR_ISA_MODE_INDEXING)
        run_indexed(wave, instruction);
    else
        run_modified(wave, instruction);
}

void hrr_isa_run_uniform(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_outcome outcome;

    if (!hrr_isa_evaluate(wave, instruction, &outcome))
        return;
    if (instruction->meaning->condition)
        wave->scc = outcome.conditions & 1;
    else
        hrr_isa_write_scalar(wave, &instruction->destination, outcome.result.words[0]);
}
