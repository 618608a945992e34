/* Between operands and the rows that lane functions work on. */
#pragma once

#include "softgpu/isa/lanes.h"

/* Room for a value of up to 64 bits in each lane. */
struct hrr_isa_rows {
    _Alignas(64) uint32_t words[2 * HRR_ISA_LANES];
};

/* What a lane function reads for a source that its meaning lacks. */
extern const struct hrr_isa_rows hrr_isa_no_source;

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

/* The rows of an operand, without modifiers: a register's own, or `spare` filled with a scalar. */
HRR_ISA_INLINE const uint32_t *hrr_isa_source_rows(struct hrr_isa_wave *wave,
                                                   const struct hrr_isa_operand *source,
                                                   struct hrr_isa_rows *spare)
{
    uint64_t value;

    if (source->kind == HRR_ISA_VGPR)
        return hrr_isa_row(wave, source->index);
    if (source->kind == HRR_ISA_ABSENT)
        return hrr_isa_no_source.words;
    value = hrr_isa_read_scalar(wave, source);
    if (source->type == MASK) {
        FOR_EACH_LANE (lane, wave->size)
            spare->words[lane] = has_lane(value, first_lane, lane);
        return spare->words;
    }
    fill_row(wave, spare->words, (uint32_t)value);
    if (source->words > 1)
        fill_row(wave, spare->words + HRR_ISA_LANES, (uint32_t)(value >> 32));
    return spare->words;
}

/* The lanes in which the meaning's condition holds. */
uint64_t hrr_isa_test_condition(const struct hrr_isa_wave *wave,
                                const struct hrr_isa_meaning *meaning,
                                const uint32_t *const sources[4]);

/* Copies the chosen lanes of `words` rows. */
void hrr_isa_merge_rows(const struct hrr_isa_wave *wave, uint32_t *destination,
                        const uint32_t *rows, unsigned words, uint64_t lanes);
