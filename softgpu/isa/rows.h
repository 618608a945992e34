/* Between operands and the rows that lane functions work on. */
#pragma once

#include "softgpu/isa/lanes.h"

#define EIGHT_BITS(first)                                                                          \
    1U << (first), 2U << (first), 4U << (first), 8U << (first), 16U << (first), 32U << (first),    \
        64U << (first), 128U << (first)

/* Masks are taken in halves, so that their bits are as wide as the words that they go with. */
_Alignas(64) static const uint32_t lane_bits[HRR_ISA_SHORT_WAVE] = {EIGHT_BITS(0), EIGHT_BITS(8),
                                                                    EIGHT_BITS(16), EIGHT_BITS(24)};

/* `first_lane` starts the lane's half of the wave. */
HRR_ISA_INLINE uint32_t has_lane(uint64_t mask, size_t first_lane, size_t lane)
{
    return ((uint32_t)(mask >> first_lane) & lane_bits[lane - first_lane]) != 0;
}

/* Gives each lane the value of an operand that is no vector register, or its bit of a mask. */
HRR_ISA_INLINE void hrr_isa_spread(const struct hrr_isa_wave *wave,
                                   const struct hrr_isa_operand *source, struct hrr_isa_rows *rows)
{
    uint64_t value = hrr_isa_read_scalar(wave, source);

    if (source->type == MASK) {
        FOR_EACH_LANE (lane, wave->size)
            rows->words[lane] = has_lane(value, first_lane, lane);
        return;
    }
    if (source->words > 1)
        fill_row(wave, rows->words + HRR_ISA_LANES, (uint32_t)(value >> 32));
    fill_row(wave, rows->words, (uint32_t)value);
}

/* The rows of an operand, without modifiers: a register's own, or `spare` filled with a scalar. */
HRR_ISA_INLINE const uint32_t *hrr_isa_source_rows(struct hrr_isa_wave *wave,
                                                   const struct hrr_isa_operand *source,
                                                   struct hrr_isa_rows *spare)
{
    if (source->kind == HRR_ISA_VGPR)
        return hrr_isa_row(wave, source->index);
    if (source->kind == HRR_ISA_ABSENT)
        return wave->zeros.words;
    hrr_isa_spread(wave, source, spare);
    return spare->words;
}

HRR_ISA_INLINE void hrr_isa_compute(hrr_isa_lane_function *function,
                                    const struct hrr_isa_wave *wave, uint32_t *result,
                                    const uint32_t *const sources[4])
{
    function(wave, result, sources[0], sources[1], sources[2], sources[3]);
}

/* The lanes in which the meaning's condition holds. */
uint64_t hrr_isa_test_condition(const struct hrr_isa_wave *wave,
                                const struct hrr_isa_meaning *meaning,
                                const uint32_t *const sources[4]);

/* Copies the chosen lanes of `words` rows. */
void hrr_isa_merge_rows(const struct hrr_isa_wave *wave, uint32_t *destination,
                        const uint32_t *rows, unsigned words, uint64_t lanes);
