/* Minimum and maximum as the GPU has them: a NaN loses, and -0 is less than +0. */
#pragma once

#include "softgpu/isa/lanes.h"

#include <math.h>

HRR_ISA_INLINE f32 f32_min(f32 a, f32 b)
{
    f32 lesser = a < b || isnan(b) ? a : b;

    return a == b ? f32_from_bits(f32_to_bits(a) | f32_to_bits(b)) : lesser;
}

HRR_ISA_INLINE f32 f32_max(f32 a, f32 b)
{
    f32 greater = a > b || isnan(b) ? a : b;

    return a == b ? f32_from_bits(f32_to_bits(a) & f32_to_bits(b)) : greater;
}

HRR_ISA_INLINE f64 f64_min(f64 a, f64 b)
{
    f64 lesser = a < b || isnan(b) ? a : b;

    return a == b ? f64_from_bits(f64_to_bits(a) | f64_to_bits(b)) : lesser;
}

HRR_ISA_INLINE f64 f64_max(f64 a, f64 b)
{
    f64 greater = a > b || isnan(b) ? a : b;

    return a == b ? f64_from_bits(f64_to_bits(a) & f64_to_bits(b)) : greater;
}
