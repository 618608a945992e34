/*
 * The steps of a correctly rounded division. v_div_scale moves the numerator or the denominator
 * away from the ends of the range, the compiler refines a reciprocal, v_div_fmas undoes the
 * scaling in the last step, and v_div_fixup gives the special cases their values.
 */
#include "softgpu/isa/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The rules are those measured on gfx1100 and gfx1201, where the manuals' pseudocode is wrong. */
struct precision {
    int bias;
    int mantissa_bits;
    int far_apart; /* exponents that differ so much give a quotient that must be scaled */
    f64 scale;
};

static const struct precision half = {15, 10};
static const struct precision single = {127, 23, 96, 0x1p64};
static const struct precision twice = {1023, 52, 768, 0x1p128};

/* The exponent field that a value has in its own precision. */
HRR_ISA_INLINE int biased_exponent(const struct precision *precision, f64 value)
{
    int exponent = (int)(f64_to_bits(value) >> 52 & 0x7ff) - twice.bias + precision->bias;

    return BOUNDED(exponent, 0, 2 * precision->bias + 1);
}

HRR_ISA_INLINE bool changes_quotient(const struct precision *precision, f64 denominator,
                                     f64 numerator)
{
    return abs(biased_exponent(precision, numerator) - biased_exponent(precision, denominator)) >=
           precision->far_apart;
}

/* `value` is one of the other two. */
HRR_ISA_INLINE f64 scaled(const struct precision *precision, f64 value, f64 denominator,
                          f64 numerator)
{
    int top = biased_exponent(precision, numerator);
    int bottom = biased_exponent(precision, denominator);
    bool has_tiny_reciprocal = bottom >= 2 * precision->bias - 1;
    bool is_huge = top - bottom >= precision->far_apart;
    bool is_tiny = bottom - top >= precision->far_apart;
    /* A huge quotient scales only its denominator, and a tiny one only one of the two. */
    bool is_kept = (is_huge & (value != denominator)) |
                   (is_tiny & (has_tiny_reciprocal != (value == denominator)));
    bool is_raised = is_huge | is_tiny | (bottom == 0) | (top <= precision->mantissa_bits + 1);
    f64 factor = has_tiny_reciprocal ? 1 / precision->scale : is_raised ? precision->scale : 1;

    return (numerator == 0) | (denominator == 0) ? NAN : value * (is_kept ? 1 : factor);
}

/* Only huge and tiny quotients are scaled, so the estimate's size tells which way. */
HRR_ISA_INLINE f64 unscaling(const struct precision *precision, f64 estimate)
{
    return fabs(estimate) >= 2 ? precision->scale : 1 / precision->scale;
}

/* A quotient is rounded once, after scaling. At the ends of the range that needs wider numbers. */
HRR_ISA_INLINE f32 last_step_f32(f32 a, f32 b, f32 c, bool is_scaled)
{
    f64 factor = is_scaled ? unscaling(&single, c) : 1;
    f32 quotient = (f32)(fmaf(a, b, c) * factor);

    return is_scaled & ((fabsf(quotient) <= FLT_MIN) | (fabsf(quotient) > FLT_MAX))
               ? (f32)(((f64)a * b + c) * factor)
               : quotient;
}

HRR_ISA_INLINE f64 last_step_f64(f64 a, f64 b, f64 c, bool is_scaled)
{
    f64 factor = is_scaled ? unscaling(&twice, c) : 1;
    f64 quotient = fma(a, b, c) * factor;

    if (is_scaled && !(fabs(quotient) > DBL_MIN && isfinite(quotient)))
        return (f64)(((__float128)a * b + c) * factor);
    return quotient;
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

LANEWISE(div_scale_f32, f32, f32, scaled(&single, a, b, c))
LANEWISE(div_scale_f64, f64, f64, scaled(&twice, a, b, c))
LANEWISE(is_scaled_f32, u32, f32, changes_quotient(&single, b, c))
LANEWISE(is_scaled_f64, u32, f64, changes_quotient(&twice, b, c))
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
