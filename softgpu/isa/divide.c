/*
 * The steps of a correctly rounded division. v_div_scale moves the numerator or the denominator
 * away from the ends of the range, the compiler refines a reciprocal, v_div_fmas undoes the
 * scaling in the last step, and v_div_fixup gives the special cases their values.
 */
#include "softgpu/isa/vector.h"

#include <math.h>

struct precision {
    f64 least_normal;
    f64 scale;
    int bias;
    int mantissa_bits;
    int huge_exponent; /* of a quotient whose refinement could overflow */
};

static const struct precision half = {.least_normal = 0x1p-14, .bias = 15, .mantissa_bits = 10};
static const struct precision single = {0x1p-126, 0x1p64, 127, 23, 96};
static const struct precision twice = {0x1p-1022, 0x1p128, 1023, 52, 768};

struct scaling {
    f64 factor;
    bool changes_quotient;
};

/* The exponent field that a finite value has in its own precision. */
static int biased_exponent(const struct precision *precision, f64 value)
{
    int exponent = (int)(f64_to_bits(value) >> 52 & 0x7ff) - twice.bias + precision->bias;

    return GREATER(exponent, 0);
}

/* `value` is one of the other two. */
static struct scaling find_rare_scaling(const struct precision *precision, f64 value,
                                        f64 denominator, f64 numerator)
{
    f64 up = precision->scale;
    int top = biased_exponent(precision, numerator);
    int bottom = biased_exponent(precision, denominator);
    bool tiny_reciprocal = fabs(denominator) > 1 / precision->least_normal;
    bool tiny_quotient = fabs(numerator / denominator) < precision->least_normal;

    if (numerator == 0 || denominator == 0)
        return (struct scaling){NAN, false};
    if (top - bottom >= precision->huge_exponent)
        return (struct scaling){value == denominator ? up : 1, true};
    if (bottom == 0)
        return (struct scaling){up, false};
    if (tiny_reciprocal && tiny_quotient)
        return (struct scaling){value == denominator ? 1 / up : 1, true};
    if (tiny_reciprocal)
        return (struct scaling){1 / up, false};
    if (tiny_quotient)
        return (struct scaling){value == numerator ? up : 1, true};
    return (struct scaling){top <= precision->mantissa_bits + 1 ? up : 1, false};
}

/* Values of ordinary sizes need no scaling in either precision. */
HRR_ISA_INLINE struct scaling find_scaling(const struct precision *precision, f64 value,
                                           f64 denominator, f64 numerator)
{
    if (LESSER(fabs(numerator), fabs(denominator)) > 0x1p-40 &&
        GREATER(fabs(numerator), fabs(denominator)) < 0x1p40)
        return (struct scaling){1, false};
    return find_rare_scaling(precision, value, denominator, numerator);
}

/* Only huge and tiny quotients are scaled, so the estimate's size tells which way. */
static f64 unscaling(const struct precision *precision, f64 estimate)
{
    return fabs(estimate) >= 1 ? precision->scale : 1 / precision->scale;
}

/* A subnormal quotient must be rounded once, after scaling, so that case needs wider numbers. */
HRR_ISA_INLINE f32 last_step_f32(f32 a, f32 b, f32 c, bool is_scaled)
{
    return is_scaled ? (f32)(((f64)a * b + c) * unscaling(&single, c)) : fmaf(a, b, c);
}

HRR_ISA_INLINE f64 last_step_f64(f64 a, f64 b, f64 c, bool is_scaled)
{
    return is_scaled ? (f64)(((__float128)a * b + c) * unscaling(&twice, c)) : fma(a, b, c);
}

HRR_ISA_INLINE f64 fixed_up(const struct precision *precision, f64 quotient, f64 denominator,
                            f64 numerator)
{
    f64 sign = copysign(1, numerator) * copysign(1, denominator);
    int exponent = biased_exponent(precision, numerator) - biased_exponent(precision, denominator);

    if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
        return numerator / denominator;
    if (exponent < -precision->bias - precision->mantissa_bits)
        return copysign(0, sign);
    return copysign(isfinite(quotient) ? quotient : INFINITY, sign);
}

LANEWISE(div_scale_f32, f32, f32, (a * find_scaling(&single, a, b, c).factor))
LANEWISE(div_scale_f64, f64, f64, (a * find_scaling(&twice, a, b, c).factor))
LANEWISE(is_scaled_f32, u32, f32, find_scaling(&single, a, b, c).changes_quotient)
LANEWISE(is_scaled_f64, u32, f64, find_scaling(&twice, a, b, c).changes_quotient)
LANEWISE(div_fmas_f32, f32, f32, last_step_f32(a, b, c, d))
LANEWISE(div_fmas_f64, f64, f64, last_step_f64(a, b, c, d))
LANEWISE(div_fixup_f16, f16, f16, fixed_up(&half, a, b, c))
LANEWISE(div_fixup_f32, f32, f32, fixed_up(&single, a, b, c))
LANEWISE(div_fixup_f64, f64, f64, fixed_up(&twice, a, b, c))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_divide_meanings[] = {
    {"v_div_scale_f32", {F32, F32, F32, F32}, hrr_isa_run_vector,
     .lanes = div_scale_f32, .variant = 1, .condition = is_scaled_f32},
    {"v_div_scale_f64", {F64, F64, F64, F64}, hrr_isa_run_vector,
     .lanes = div_scale_f64, .variant = 1, .condition = is_scaled_f64},
    {"v_div_fmas_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, READS_VCC, .lanes = div_fmas_f32},
    {"v_div_fmas_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, READS_VCC, .lanes = div_fmas_f64},
    {"v_div_fixup_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = div_fixup_f32},
    {"v_div_fixup_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, .lanes = div_fixup_f64},
    {"v_div_fixup_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = div_fixup_f16},
    {"v_div_fixup_legacy_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = div_fixup_f16},
    {0},
};
/* clang-format on */
