/* Packed math: an operation on each half of its operands. */
#include "softgpu/isa/vector.h"

/* The half of an operand that one half of the result reads. */
static struct hrr_isa_operand half_of(struct hrr_isa_operand operand, bool high)
{
    if (operand.type == U16X2 || operand.type == F16X2) {
        operand.type = operand.type == F16X2 ? F16 : U16;
        operand.field_bits = high ? 16 : 0;
        operand.field_shift = high ? 16 : 0;
    } else if (operand.type == F32X2) {
        operand.type = F32;
        operand.words = 1;
        if (operand.kind == HRR_ISA_CONSTANT)
            operand.value = high ? operand.value >> 32 : (uint32_t)operand.value;
        else if (operand.kind != HRR_ISA_STATUS_BIT)
            operand.index += high;
    }
    return operand;
}

void hrr_isa_run_packed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_packing *packing = &instruction->packing;
    const struct hrr_isa_operand *destination = &instruction->destination;
    struct hrr_isa_instruction part = *instruction;
    struct hrr_isa_outcome halves[2];
    uint32_t *low = halves[0].result.words;
    const uint32_t *high = halves[1].result.words;

    part.destination = half_of(*destination, false);
    for (size_t half = 0; half < 2; half++) {
        uint8_t selected = half ? packing->select_high : packing->select_low;
        uint8_t negated = half ? packing->negate_high : packing->negate_low;

        for (unsigned i = 0; i < 3; i++) {
            part.sources[i] = half_of(instruction->sources[i], hrr_isa_bit(selected, i));
            part.sources[i].negate = hrr_isa_bit(negated, i);
        }
        if (!hrr_isa_evaluate(wave, &part, &halves[half]))
            return;
    }
    if (destination->words == 2) {
        memcpy(low + HRR_ISA_LANES, high, sizeof(uint32_t[HRR_ISA_LANES]));
    } else {
        FOR_EACH_LANE (lane, wave->size)
            low[lane] = high[lane] << 16 | (u16)low[lane];
    }
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, destination->index), low, destination->words,
                       halves[0].lanes);
}

static void move_halves(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_rows result;
    struct hrr_isa_rows spare;

    for (unsigned i = 0; i < 2; i++) {
        struct hrr_isa_operand half =
            half_of(instruction->sources[i], hrr_isa_bit(instruction->packing.select_low, i));

        memcpy(&result.words[i * HRR_ISA_LANES], hrr_isa_source_rows(wave, &half, &spare),
               sizeof(uint32_t[HRR_ISA_LANES]));
    }
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, instruction->destination.index), result.words, 2,
                       hrr_isa_exec(wave));
}

/* The others are with the operations that they repeat. */
const struct hrr_isa_meaning hrr_isa_packed_meanings[] = {
    {"v_pk_mov_b32", {F32X2, F32X2, F32X2}, move_halves},
    {0},
};
