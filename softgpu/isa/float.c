/* Vector floating-point arithmetic that is exact or correctly rounded. */
#include "softgpu/isa/float_math.h"
#include "softgpu/isa/vector.h"

/* Far enough to take any double to zero or to infinity. */
#define MAX_SCALE 4096

HRR_ISA_INLINE f32 flushed(f32 value)
{
    return fabsf(value) < 0x1p-126F ? copysignf(0, value) : value;
}

/* Zero times anything is zero, as in Direct3D 9. */
HRR_ISA_INLINE f32 legacy_product(f32 a, f32 b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

/* Unlike the fused one, this multiply-add rounds its product. */
static f16 unfused_f16(f16 a, f16 b, f16 c)
{
    return hrr_isa_half_value(hrr_isa_half_bits(a * b)) + c;
}

/* `below_one` is the greatest value under 1 that the result's type has. */
static f64 fraction(f64 value, f64 below_one)
{
    f64 result = value - floor(value);

    return result > below_one ? below_one : fabs(result);
}

static f64 mantissa(f64 value)
{
    int exponent;

    return frexp(value, &exponent);
}

static int exponent(f64 value)
{
    int result = 0;

    if (isfinite(value))
        frexp(value, &result);
    return result;
}

static f64 scaled(f64 value, i32 power)
{
    return ldexp(value, BOUNDED(power, -MAX_SCALE, MAX_SCALE));
}

WIDE_LANEWISE(add_f32, f32, f32, a + b)
WIDE_LANEWISE(sub_f32, f32, f32, a - b)
WIDE_LANEWISE(subrev_f32, f32, f32, b - a)
WIDE_LANEWISE(mul_f32, f32, f32, (a * b))
WIDE_LANEWISE(fma_f32, f32, f32, fmaf(a, b, c))
WIDE_LANEWISE(mad_f32, f32, f32, flushed((a * b)) + c)
LANEWISE(mul_legacy_f32, f32, f32, legacy_product(a, b))
LANEWISE(mad_legacy_f32, f32, f32, flushed(legacy_product(a, b)) + c)
WIDE_LANEWISE(min_f32, f32, f32, f32_min(a, b))
WIDE_LANEWISE(max_f32, f32, f32, f32_max(a, b))
LANEWISE(min3_f32, f32, f32, f32_min(f32_min(a, b), c))
LANEWISE(max3_f32, f32, f32, f32_max(f32_max(a, b), c))
LANEWISE(med3_f32, f32, f32, f64_median(a, b, c))
WIDE_LANEWISE(trunc_f32, f32, f32, truncf(a))
WIDE_LANEWISE(ceil_f32, f32, f32, ceilf(a))
WIDE_LANEWISE(floor_f32, f32, f32, floorf(a))
WIDE_LANEWISE(rndne_f32, f32, f32, roundevenf(a))
LANEWISE(fract_f32, f32, f32, fraction(a, 1 - 0x1p-24))
LANEWISE(frexp_mant_f32, f32, f32, mantissa(a))
LANEWISE(frexp_exp_i32_f32, i32, f32, exponent(a))
LANE_FUNCTION(ldexp_f32, f32, f32, i32, i32, scaled(a, b))

WIDE_LANEWISE(add_f64, f64, f64, a + b)
WIDE_LANEWISE(mul_f64, f64, f64, (a * b))
WIDE_LANEWISE(fma_f64, f64, f64, fma(a, b, c))
LANEWISE(min_f64, f64, f64, f64_min(a, b))
LANEWISE(max_f64, f64, f64, f64_max(a, b))
WIDE_LANEWISE(trunc_f64, f64, f64, trunc(a))
WIDE_LANEWISE(ceil_f64, f64, f64, ceil(a))
WIDE_LANEWISE(floor_f64, f64, f64, floor(a))
WIDE_LANEWISE(rndne_f64, f64, f64, roundeven(a))
LANEWISE(fract_f64, f64, f64, fraction(a, 1 - 0x1p-53))
LANEWISE(frexp_mant_f64, f64, f64, mantissa(a))
LANEWISE(frexp_exp_i32_f64, i32, f64, exponent(a))
LANE_FUNCTION(ldexp_f64, f64, f64, i32, i32, scaled(a, b))

LANEWISE(add_f16, f16, f16, a + b)
LANEWISE(sub_f16, f16, f16, a - b)
LANEWISE(subrev_f16, f16, f16, b - a)
LANEWISE(mul_f16, f16, f16, (a * b))
LANEWISE(fma_f16, f16, f16, (a * b) + c)
LANEWISE(mad_f16, f16, f16, unfused_f16(a, b, c))
LANEWISE(min_f16, f16, f16, f64_min(a, b))
LANEWISE(max_f16, f16, f16, f64_max(a, b))
LANEWISE(min3_f16, f16, f16, f64_min(f64_min(a, b), c))
LANEWISE(max3_f16, f16, f16, f64_max(f64_max(a, b), c))
LANEWISE(med3_f16, f16, f16, f64_median(a, b, c))
LANEWISE(trunc_f16, f16, f16, trunc(a))
LANEWISE(ceil_f16, f16, f16, ceil(a))
LANEWISE(floor_f16, f16, f16, floor(a))
LANEWISE(rndne_f16, f16, f16, roundeven(a))
LANEWISE(fract_f16, f16, f16, fraction(a, 1 - 0x1p-11))
LANEWISE(frexp_mant_f16, f16, f16, mantissa(a))
LANEWISE(frexp_exp_i16_f16, i16, f16, exponent(a))
LANE_FUNCTION(ldexp_f16, f16, f16, i16, i16, scaled(a, b))

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_float_opcodes[] = {
    {VOP2 + 1, "v_add_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = add_f32},
    {VOP2 + 2, "v_sub_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = sub_f32},
    {VOP2 + 3, "v_subrev_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = subrev_f32},
    {VOP2 + 5, "v_mul_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = mul_f32},
    {VOP3 + 459, "v_fma_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = fma_f32},
    {VOP2 + 59, "v_fmac_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = fma_f32},
    {VOP2 + 23, "v_fmamk_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, GFX942_ONLY | LITERAL_B,
     .lanes = fma_f32},
    {VOP2 + 24, "v_fmaak_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, GFX942_ONLY | LITERAL_C,
     .lanes = fma_f32},
    {VOP3 + 449, "v_mad_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, GFX90A_ONLY | FLUSHES,
     .lanes = mad_f32},
    {VOP2 + 22, "v_mac_f32", {F32, F32, F32, F32}, hrr_isa_run_vector,
     GFX90A_ONLY | FLUSHES | ACCUMULATES, .lanes = mad_f32},
    {VOP2 + 23, "v_madmk_f32", {F32, F32, F32, F32}, hrr_isa_run_vector,
     GFX90A_ONLY | FLUSHES | LITERAL_B, .lanes = mad_f32},
    {VOP2 + 24, "v_madak_f32", {F32, F32, F32, F32}, hrr_isa_run_vector,
     GFX90A_ONLY | FLUSHES | LITERAL_C, .lanes = mad_f32},
    {VOP3 + 448, "v_mad_legacy_f32", {F32, F32, F32, F32}, hrr_isa_run_vector,
     GFX90A_ONLY | FLUSHES, .lanes = mad_legacy_f32},
    {VOP3 + 673, "v_mul_legacy_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = mul_legacy_f32},
    {VOP2 + 10, "v_min_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = min_f32},
    {VOP2 + 11, "v_max_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = max_f32},
    {VOP3 + 464, "v_min3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = min3_f32},
    {VOP3 + 467, "v_max3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = max3_f32},
    {VOP3 + 470, "v_med3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = med3_f32},
    {VOP1 + 28, "v_trunc_f32", {F32, F32}, hrr_isa_run_vector, .lanes = trunc_f32},
    {VOP1 + 29, "v_ceil_f32", {F32, F32}, hrr_isa_run_vector, .lanes = ceil_f32},
    {VOP1 + 30, "v_rndne_f32", {F32, F32}, hrr_isa_run_vector, .lanes = rndne_f32},
    {VOP1 + 31, "v_floor_f32", {F32, F32}, hrr_isa_run_vector, .lanes = floor_f32},
    {VOP1 + 27, "v_fract_f32", {F32, F32}, hrr_isa_run_vector, .lanes = fract_f32},
    {VOP1 + 52, "v_frexp_mant_f32", {F32, F32}, hrr_isa_run_vector, .lanes = frexp_mant_f32},
    {VOP1 + 51, "v_frexp_exp_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = frexp_exp_i32_f32},
    {VOP3 + 648, "v_ldexp_f32", {F32, F32, I32}, hrr_isa_run_vector, .lanes = ldexp_f32},
    {VOP3P + 48, "v_pk_fma_f32", {F32X2, F32X2, F32X2, F32X2}, hrr_isa_run_packed,
     .lanes = fma_f32},
    {VOP3P + 49, "v_pk_mul_f32", {F32X2, F32X2, F32X2}, hrr_isa_run_packed, .lanes = mul_f32},
    {VOP3P + 50, "v_pk_add_f32", {F32X2, F32X2, F32X2}, hrr_isa_run_packed, .lanes = add_f32},

    {VOP3 + 640, "v_add_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = add_f64},
    {VOP3 + 641, "v_mul_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = mul_f64},
    {VOP3 + 460, "v_fma_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, .lanes = fma_f64},
    {VOP2 + 4, "v_fmac_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = fma_f64},
    {VOP3 + 642, "v_min_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = min_f64},
    {VOP3 + 643, "v_max_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = max_f64},
    {VOP1 + 23, "v_trunc_f64", {F64, F64}, hrr_isa_run_vector, .lanes = trunc_f64},
    {VOP1 + 24, "v_ceil_f64", {F64, F64}, hrr_isa_run_vector, .lanes = ceil_f64},
    {VOP1 + 25, "v_rndne_f64", {F64, F64}, hrr_isa_run_vector, .lanes = rndne_f64},
    {VOP1 + 26, "v_floor_f64", {F64, F64}, hrr_isa_run_vector, .lanes = floor_f64},
    {VOP1 + 50, "v_fract_f64", {F64, F64}, hrr_isa_run_vector, .lanes = fract_f64},
    {VOP1 + 49, "v_frexp_mant_f64", {F64, F64}, hrr_isa_run_vector, .lanes = frexp_mant_f64},
    {VOP1 + 48, "v_frexp_exp_i32_f64", {I32, F64}, hrr_isa_run_vector, .lanes = frexp_exp_i32_f64},
    {VOP3 + 644, "v_ldexp_f64", {F64, F64, I32}, hrr_isa_run_vector, .lanes = ldexp_f64},

    {VOP2 + 31, "v_add_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = add_f16},
    {VOP2 + 32, "v_sub_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = sub_f16},
    {VOP2 + 33, "v_subrev_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = subrev_f16},
    {VOP2 + 34, "v_mul_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = mul_f16},
    {VOP3 + 518, "v_fma_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = fma_f16},
    {VOP3 + 494, "v_fma_legacy_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = fma_f16},
    {VOP3 + 515, "v_mad_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = mad_f16},
    {VOP3 + 490, "v_mad_legacy_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = mad_f16},
    {VOP2 + 35, "v_mac_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | ACCUMULATES,
     .lanes = mad_f16},
    {VOP2 + 36, "v_madmk_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | LITERAL_B,
     .lanes = mad_f16},
    {VOP2 + 37, "v_madak_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | LITERAL_C,
     .lanes = mad_f16},
    {VOP2 + 46, "v_min_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = min_f16},
    {VOP2 + 45, "v_max_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = max_f16},
    {VOP3 + 500, "v_min3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = min3_f16},
    {VOP3 + 503, "v_max3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = max3_f16},
    {VOP3 + 506, "v_med3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = med3_f16},
    {VOP1 + 70, "v_trunc_f16", {F16, F16}, hrr_isa_run_vector, .lanes = trunc_f16},
    {VOP1 + 69, "v_ceil_f16", {F16, F16}, hrr_isa_run_vector, .lanes = ceil_f16},
    {VOP1 + 71, "v_rndne_f16", {F16, F16}, hrr_isa_run_vector, .lanes = rndne_f16},
    {VOP1 + 68, "v_floor_f16", {F16, F16}, hrr_isa_run_vector, .lanes = floor_f16},
    {VOP1 + 72, "v_fract_f16", {F16, F16}, hrr_isa_run_vector, .lanes = fract_f16},
    {VOP1 + 66, "v_frexp_mant_f16", {F16, F16}, hrr_isa_run_vector, .lanes = frexp_mant_f16},
    {VOP1 + 67, "v_frexp_exp_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = frexp_exp_i16_f16},
    {VOP2 + 51, "v_ldexp_f16", {F16, F16, U16}, hrr_isa_run_vector, .lanes = ldexp_f16},
    {VOP3P + 14, "v_pk_fma_f16", {F16, F16, F16, F16}, hrr_isa_run_packed, .lanes = fma_f16},
    {VOP3P + 15, "v_pk_add_f16", {F16, F16, F16}, hrr_isa_run_packed, .lanes = add_f16},
    {VOP3P + 16, "v_pk_mul_f16", {F16, F16, F16}, hrr_isa_run_packed, .lanes = mul_f16},
    {VOP3P + 17, "v_pk_min_f16", {F16, F16, F16}, hrr_isa_run_packed, .lanes = min_f16},
    {VOP3P + 18, "v_pk_max_f16", {F16, F16, F16}, hrr_isa_run_packed, .lanes = max_f16},
    {0},
};
/* clang-format on */
