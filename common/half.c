#include "common/half.h"

enum {
    FLOAT_FRACTION_BITS = 23,
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_MAGNITUDE = 0x7fffffff,
    HALF_FRACTION_BITS = 10,
    HALF_FRACTION = 0x3ff,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET = 0x200,
    HALF_SIGN = 0x8000,
    BFLOAT_QUIET = 0x40,
    DROPPED_BITS = FLOAT_FRACTION_BITS - HALF_FRACTION_BITS,
    BIAS_DIFFERENCE = 127 - 15,
};

union float_bits {
    float value;
    uint32_t bits;
};

static uint32_t shift_to_nearest_even(uint32_t value, uint32_t shift)
{
    uint32_t is_odd = (value >> shift) & 1;

    return (value + (1U << (shift - 1)) - 1 + is_odd) >> shift;
}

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

static uint32_t half_magnitude(uint32_t magnitude)
{
    uint32_t exponent = magnitude >> FLOAT_FRACTION_BITS;
    uint32_t leading_one = 1U << FLOAT_FRACTION_BITS;
    uint32_t rounded;

    if (magnitude > FLOAT_INFINITY)
        return HALF_INFINITY | HALF_QUIET | ((magnitude >> DROPPED_BITS) & HALF_FRACTION);
    if (exponent < BIAS_DIFFERENCE - HALF_FRACTION_BITS)
        return 0;
    if (exponent <= BIAS_DIFFERENCE) {
        return shift_to_nearest_even(leading_one | (magnitude & (leading_one - 1)),
                                     DROPPED_BITS + 1 + BIAS_DIFFERENCE - exponent);
    }
    /* A carry out of the fraction raises the exponent, as it should. */
    rounded =
        shift_to_nearest_even(magnitude - (BIAS_DIFFERENCE << FLOAT_FRACTION_BITS), DROPPED_BITS);
    return rounded < HALF_INFINITY ? rounded : HALF_INFINITY;
}

uint16_t hrr_half_from_float(float value)
{
    uint32_t bits = (union float_bits){.value = value}.bits;

    return (uint16_t)(((bits >> 16) & HALF_SIGN) | half_magnitude(bits & FLOAT_MAGNITUDE));
}

float hrr_bfloat_to_float(uint16_t bfloat)
{
    return (union float_bits){.bits = (uint32_t)bfloat << 16}.value;
}

uint16_t hrr_bfloat_from_float(float value)
{
    uint32_t bits = (union float_bits){.value = value}.bits;

    if ((bits & FLOAT_MAGNITUDE) > FLOAT_INFINITY)
        return (uint16_t)(bits >> 16 | BFLOAT_QUIET);
    return (uint16_t)shift_to_nearest_even(bits, 16);
}
