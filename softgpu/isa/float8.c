#include "softgpu/isa/float8.h"

#include "softgpu/isa/vector.h"

#include <math.h>

enum {
    SIGN = 0x80,
    NOT_A_NUMBER = 0x80,
    GREATEST = 0x7f,
};

/* The exponent of the least normal value. */
static int least_exponent(enum hrr_isa_float8 format)
{
    return format == HRR_ISA_FP8 ? -7 : -15;
}

float hrr_isa_float8_value(enum hrr_isa_float8 format, uint8_t bits)
{
    int exponent = (bits & GREATEST) >> format;
    int mantissa = bits % (1 << format) + (exponent ? 1 << format : 0);
    float value =
        ldexpf((float)mantissa, GREATER(exponent - 1, 0) + least_exponent(format) - (int)format);

    if (bits == NOT_A_NUMBER)
        return NAN;
    return bits & SIGN ? -value : value;
}

/* Rounds to nearest. What is too great becomes NaN. */
static u32 float8_bits(enum hrr_isa_float8 format, f32 value)
{
    int exponent;
    int magnitude;

    if (!isfinite(value))
        return NOT_A_NUMBER;
    if (value == 0)
        return 0;
    exponent = GREATER(ilogbf(value), least_exponent(format));
    magnitude = (int)roundeven(ldexp(fabsf(value), (int)format - exponent)) +
                ((exponent - least_exponent(format)) << format);
    if (magnitude > GREATEST)
        return NOT_A_NUMBER;
    return (u32)magnitude | (value < 0 && magnitude != 0 ? SIGN : 0);
}

static u64 widen_pair(enum hrr_isa_float8 format, u32 pair)
{
    return (u64)f32_to_bits(hrr_isa_float8_value(format, (uint8_t)(pair >> 8))) << 32 |
           f32_to_bits(hrr_isa_float8_value(format, (uint8_t)pair));
}

LANEWISE(cvt_f32_fp8, f32, u32, hrr_isa_float8_value(HRR_ISA_FP8, (uint8_t)a))
LANEWISE(cvt_f32_bf8, f32, u32, hrr_isa_float8_value(HRR_ISA_BF8, (uint8_t)a))
LANEWISE(cvt_pk_f32_fp8, u64, u32, widen_pair(HRR_ISA_FP8, a))
LANEWISE(cvt_pk_f32_bf8, u64, u32, widen_pair(HRR_ISA_BF8, a))
LANEWISE(cvt_pk_fp8_f32, u16, f32, float8_bits(HRR_ISA_FP8, b) << 8 | float8_bits(HRR_ISA_FP8, a))
LANEWISE(cvt_pk_bf8_f32, u16, f32, float8_bits(HRR_ISA_BF8, b) << 8 | float8_bits(HRR_ISA_BF8, a))

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_float8_opcodes[] = {
    {VOP1 + 84, "v_cvt_f32_fp8", {F32, U32}, hrr_isa_run_vector, GFX942_ONLY | WHOLE_RESULT,
     .lanes = cvt_f32_fp8},
    {VOP1 + 85, "v_cvt_f32_bf8", {F32, U32}, hrr_isa_run_vector, GFX942_ONLY | WHOLE_RESULT,
     .lanes = cvt_f32_bf8},
    {VOP1 + 86, "v_cvt_pk_f32_fp8", {U64, U32}, hrr_isa_run_vector, GFX942_ONLY | WHOLE_RESULT,
     .lanes = cvt_pk_f32_fp8},
    {VOP1 + 87, "v_cvt_pk_f32_bf8", {U64, U32}, hrr_isa_run_vector, GFX942_ONLY | WHOLE_RESULT,
     .lanes = cvt_pk_f32_bf8},
    {VOP3 + 674, "v_cvt_pk_fp8_f32", {U16, F32, F32}, hrr_isa_run_vector, GFX942_ONLY | KEEPS_HALF,
     .lanes = cvt_pk_fp8_f32},
    {VOP3 + 675, "v_cvt_pk_bf8_f32", {U16, F32, F32}, hrr_isa_run_vector, GFX942_ONLY | KEEPS_HALF,
     .lanes = cvt_pk_bf8_f32},
    {0},
};
/* clang-format on */
