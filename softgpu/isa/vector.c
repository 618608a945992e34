#include "softgpu/isa/vector.h"

HRR_ISA_INLINE void write_conditions(struct hrr_isa_wave *wave,
                                     const struct hrr_isa_instruction *instruction, uint64_t mask)
{
    hrr_isa_write_scalar(wave, &instruction->mask_destination, mask);
    if (instruction->meaning->flags & WRITES_EXEC)
        hrr_isa_set_mask(wave, HRR_ISA_EXEC, mask);
}

static void run_modified(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *destination = &instruction->destination;
    struct hrr_isa_outcome outcome;

    if (!hrr_isa_evaluate(wave, instruction, &outcome))
        return;
    if (instruction->meaning->condition)
        write_conditions(wave, instruction, outcome.conditions & outcome.lanes);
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

/* The condition comes first, as the result may replace a source. */
HRR_ISA_INLINE void run_plain(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, unsigned source_count)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    uint64_t lanes = hrr_isa_exec(wave);
    const uint32_t *sources[4] = {hrr_isa_no_source.words, hrr_isa_no_source.words,
                                  hrr_isa_no_source.words, hrr_isa_no_source.words};
    struct hrr_isa_rows spares[4];
    struct hrr_isa_rows result;

    if (!hrr_isa_is_plain_now(wave, instruction)) {
        hrr_isa_run_vector(wave, instruction);
        return;
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < source_count; i++)
        sources[i] = hrr_isa_source_rows(wave, &instruction->sources[i], &spares[i]);
    if (meaning->condition && instruction->mask_destination.index != HRR_ISA_NULL)
        write_conditions(wave, instruction, hrr_isa_test_condition(wave, meaning, sources) & lanes);
    if (!meaning->lanes)
        return;
    if (lanes == wave->all_lanes) {
        meaning->lanes(wave, destination, sources);
    } else {
        meaning->lanes(wave, result.words, sources);
        hrr_isa_merge_rows(wave, destination, result.words, instruction->destination.words, lanes);
    }
}

/* Nearly every instruction comes to one of these two. */
HRR_ISA_WIDE static void run_short(struct hrr_isa_wave *wave,
                                   const struct hrr_isa_instruction *instruction)
{
    run_plain(wave, instruction, 2);
}

HRR_ISA_WIDE static void run_long(struct hrr_isa_wave *wave,
                                  const struct hrr_isa_instruction *instruction)
{
    run_plain(wave, instruction, 4);
}

HRR_ISA_INLINE bool is_whole_wave(const struct hrr_isa_wave *wave)
{
    return hrr_isa_exec(wave) == wave->all_lanes && !(wave->mode & HRR_ISA_MODE_INDEXING);
}

/* A 64-bit address takes two of these, so they get the sum and the carries in one pass. */
HRR_ISA_WIDE static void run_add_with_carry(struct hrr_isa_wave *wave,
                                            const struct hrr_isa_instruction *instruction)
{
    uint32_t *sums = hrr_isa_row(wave, instruction->destination.index);
    uint64_t carries_in = hrr_isa_read_scalar(wave, &instruction->sources[2]);
    uint64_t carries = 0;
    struct hrr_isa_rows spares[2];
    const uint32_t *a;
    const uint32_t *b;

    if (!is_whole_wave(wave)) {
        run_long(wave, instruction);
        return;
    }
    a = hrr_isa_source_rows(wave, &instruction->sources[0], &spares[0]);
    b = hrr_isa_source_rows(wave, &instruction->sources[1], &spares[1]);
    for (size_t first = 0; first < wave->size; first += HRR_ISA_SHORT_WAVE) {
        uint32_t half = 0;

        INDEPENDENT_LANES
        for (size_t lane = first; lane < first + HRR_ISA_SHORT_WAVE; lane++) {
            uint32_t sum = a[lane] + b[lane] + has_lane(carries_in, first, lane);
            uint32_t carry = (a[lane] & b[lane]) | ((a[lane] | b[lane]) & ~sum);

            half |= (u32)((i32)carry >> 31) & lane_bits[lane - first];
            sums[lane] = sum;
        }
        carries |= (uint64_t)half << first;
    }
    hrr_isa_write_scalar(wave, &instruction->mask_destination, carries);
}

HRR_ISA_WIDE static void run_broadcast(struct hrr_isa_wave *wave,
                                       const struct hrr_isa_instruction *instruction)
{
    if (is_whole_wave(wave))
        fill_row(wave, hrr_isa_row(wave, instruction->destination.index),
                 (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]));
    else
        run_short(wave, instruction);
}

hrr_isa_handler *hrr_isa_fastest_handler(const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;

    if (meaning->run != hrr_isa_run_vector || !instruction->is_plain)
        return meaning->run;
    if (meaning->flags & CARRIES)
        return run_add_with_carry;
    if (meaning->flags & COPIES && instruction->sources[0].kind != HRR_ISA_VGPR)
        return run_broadcast;
    return instruction->sources[2].kind == HRR_ISA_ABSENT ? run_short : run_long;
}
