/* The elements that a lane packs into its words, from the lowest bits of the first up. */
#pragma once

#include "softgpu/isa/lanes.h"

/* Of up to 32 bits. Those above it in the result are others'. */
static inline uint32_t hrr_isa_element(const uint32_t *rows, size_t lane, unsigned index,
                                       unsigned bits)
{
    const uint32_t *word = &rows[index * bits / 32 * HRR_ISA_LANES + lane];
    unsigned low = index * bits % 32;

    return low + bits <= 32 ? word[0] >> low : word[0] >> low | word[HRR_ISA_LANES] << (32 - low);
}

static inline void hrr_isa_set_element(uint32_t *rows, size_t lane, unsigned index, unsigned bits,
                                       uint32_t value)
{
    uint32_t *word = &rows[index * bits / 32 * HRR_ISA_LANES + lane];
    unsigned low = index * bits % 32;
    uint64_t field = ((UINT64_C(1) << bits) - 1) << low;
    uint64_t placed = (uint64_t)value << low & field;

    word[0] = (uint32_t)((word[0] & ~field) | placed);
    if (low + bits > 32)
        word[HRR_ISA_LANES] = (uint32_t)((word[HRR_ISA_LANES] & ~field >> 32) | placed >> 32);
}

/* minifloat.c. The value of the low bits, as a float of the type FP4, FP6, BF6, FP8 or BF8. */
double hrr_isa_minifloat_value(const struct hrr_isa_wave *wave, enum hrr_isa_type type,
                               uint32_t bits);

/* The power of two that an 8-bit exponent stands for as a scale. The greatest is NaN. */
static inline double hrr_isa_scale_value(uint8_t exponent)
{
    return exponent == UINT8_MAX ? NAN : f64_from_bits((uint64_t)(exponent - 127 + 1023) << 52);
}
