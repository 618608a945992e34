#include "common/half.h"

enum {
    FLOAT_FRACTION_BITS = 23,
    FLOAT_INFINITY = 0x7f800000,
    HALF_FRACTION_BITS = 10,
    HALF_FRACTION = 0x3ff,
    HALF_INFINITY = 0x7c00,
    HALF_SIGN = 0x8000,
    DROPPED_BITS = FLOAT_FRACTION_BITS - HALF_FRACTION_BITS,
    BIAS_DIFFERENCE = 127 - 15,
};

union float_bits {
    float value;
    uint32_t bits;
};

float hrr_half_to_float(uint16_t half)
{
    uint32_t magnitude = half & (HALF_SIGN - 1);
    union float_bits wide;

    if (magnitude >= HALF_INFINITY)
        wide.bits = FLOAT_INFINITY | magnitude << DROPPED_BITS;
    else if (magnitude > HALF_FRACTION)
        wide.bits = (magnitude << DROPPED_BITS) + (BIAS_DIFFERENCE << FLOAT_FRACTION_BITS);
    else
        wide.value = (float)magnitude * 0x1p-24F;
    wide.bits |= (uint32_t)(half & HALF_SIGN) << 16;
    return wide.value;
}

float hrr_bfloat_to_float(uint16_t bfloat)
{
    return (union float_bits){.bits = (uint32_t)bfloat << 16}.value;
}
