#include "softgpu/isa/lanes.h"

#include "common/half.h"

#include <math.h>

double hrr_isa_half_value(uint16_t bits)
{
    return hrr_half_to_float(bits);
}

/* On the way through a float, an inexact value takes the odd neighbour, which is never a tie. */
uint16_t hrr_isa_half_bits(double value)
{
    float nearest = (float)value;
    uint32_t bits = f32_to_bits(nearest);

    if (isfinite(nearest) && nearest != value && bits % 2 == 0)
        bits = fabsf(nearest) < fabs(value) ? bits + 1 : bits - 1;
    return hrr_half_from_float(f32_from_bits(bits));
}
