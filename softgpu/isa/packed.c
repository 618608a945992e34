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

/* With every modifier and mode. Returns false after a refusal. */
static bool evaluate_half(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                          bool high, struct hrr_isa_outcome *outcome)
{
    const struct hrr_isa_packing *packing = &instruction->packing;
    struct hrr_isa_instruction part = *instruction;

    part.destination = half_of(instruction->destination, false);
    for (unsigned i = 0; i < 3; i++) {
        part.sources[i] =
            half_of(instruction->sources[i],
                    hrr_isa_bit(high ? packing->select_high : packing->select_low, i));
        part.sources[i].negate = hrr_isa_bit(high ? packing->negate_high : packing->negate_low, i);
    }
    return hrr_isa_evaluate(wave, &part, outcome);
}

/* Without them. `wholes` are the rows of the sources. */
HRR_ISA_INLINE void compute_half(const struct hrr_isa_wave *wave,
                                 const struct hrr_isa_instruction *instruction,
                                 const uint32_t *const wholes[3], uint8_t selected,
                                 uint32_t *result)
{
    const uint32_t *sources[4] = {wholes[0], wholes[1], wholes[2], wave->zeros.words};
    _Alignas(64) uint32_t shifted[3][HRR_ISA_LANES];

    for (unsigned i = 0; i < 3; i++) {
        if (!hrr_isa_bit(selected, i))
            continue;
        if (instruction->destination.words == 2) {
            sources[i] += HRR_ISA_LANES;
            continue;
        }
        FOR_EACH_LANE (lane, wave->size)
            shifted[i][lane] = wholes[i][lane] >> 16;
        sources[i] = shifted[i];
    }
    hrr_isa_compute(instruction->meaning->lanes, wave, result, sources);
}

HRR_ISA_WIDE static void run_packed(struct hrr_isa_wave *wave,
                                    const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_packing *packing = &instruction->packing;
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    struct hrr_isa_outcome halves[2];
    uint32_t *low = halves[0].result.words;
    uint32_t *high = halves[1].result.words;

    if (instruction->is_plain && !packing->negate_low && !packing->negate_high &&
        hrr_isa_is_plain_now(wave, instruction)) {
        struct hrr_isa_rows spares[3];
        const uint32_t *wholes[3];

        for (unsigned i = 0; i < 3; i++)
            wholes[i] = hrr_isa_source_rows(wave, &instruction->sources[i], &spares[i]);
        compute_half(wave, instruction, wholes, packing->select_low, low);
        compute_half(wave, instruction, wholes, packing->select_high, high);
        halves[0].lanes = hrr_isa_exec(wave);
    } else if (!evaluate_half(wave, instruction, false, &halves[0]) ||
               !evaluate_half(wave, instruction, true, &halves[1])) {
        return;
    }
    if (instruction->destination.words == 2) {
        hrr_isa_merge_rows(wave, destination + HRR_ISA_LANES, high, 1, halves[0].lanes);
    } else {
        FOR_EACH_LANE (lane, wave->size)
            low[lane] = high[lane] << 16 | (u16)low[lane];
    }
    hrr_isa_merge_rows(wave, destination, low, 1, halves[0].lanes);
}

void hrr_isa_run_packed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    run_packed(wave, instruction);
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
