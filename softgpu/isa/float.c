/* Floating-point arithmetic that is exact or correctly rounded. */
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
HRR_ISA_INLINE f16 unfused_f16(f16 a, f16 b, f16 c)
{
    return f16_from_bits(f16_to_bits(a * b)) + c;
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

HRR_ISA_INLINE f64 power_of_two(i32 power)
{
    return f64_from_bits((u64)(power + 1023) << 52);
}

static f64 scaled(f64 value, i32 power)
{
    return ldexp(value, BOUNDED(power, -MAX_SCALE, MAX_SCALE));
}

LANEWISE(add_f32, f32, f32, a + b)
LANEWISE(sub_f32, f32, f32, a - b)
LANEWISE(subrev_f32, f32, f32, b - a)
LANEWISE(mul_f32, f32, f32, (a * b))
LANEWISE(fma_f32, f32, f32, fmaf(a, b, c))
LANEWISE(mad_f32, f32, f32, flushed((a * b)) + c)
LANEWISE(mul_legacy_f32, f32, f32, legacy_product(a, b))
LANEWISE(fma_legacy_f32, f32, f32, a == 0 || b == 0 ? c : fmaf(a, b, c))
/* A mixed result of 16 bits is rounded twice, first to 32. */
LANEWISE(fma_mix_f16, f16, f32, fmaf(a, b, c))
LANEWISE(mad_legacy_f32, f32, f32, flushed(legacy_product(a, b)) + c)
LANEWISE(trunc_f32, f32, f32, truncf(a))
LANEWISE(ceil_f32, f32, f32, ceilf(a))
LANEWISE(floor_f32, f32, f32, floorf(a))
LANEWISE(rndne_f32, f32, f32, roundevenf(a))
LANEWISE(fract_f32, f32, f32, fraction(a, 1 - 0x1p-24))
LANEWISE(frexp_mant_f32, f32, f32, mantissa(a))
LANEWISE(frexp_exp_i32_f32, i32, f32, exponent(a))
LANE_FUNCTION(ldexp_f32, f32, f32, i32, i32, (a * power_of_two(BOUNDED(b, -400, 400))))

LANEWISE(add_f64, f64, f64, a + b)
LANEWISE(mul_f64, f64, f64, (a * b))
LANEWISE(fma_f64, f64, f64, fma(a, b, c))
LANEWISE(trunc_f64, f64, f64, trunc(a))
LANEWISE(ceil_f64, f64, f64, ceil(a))
LANEWISE(floor_f64, f64, f64, floor(a))
LANEWISE(rndne_f64, f64, f64, roundeven(a))
LANEWISE(fract_f64, f64, f64, fraction(a, 1 - 0x1p-53))
LANEWISE(frexp_mant_f64, f64, f64, mantissa(a))
LANEWISE(frexp_exp_i32_f64, i32, f64, exponent(a))
LANE_FUNCTION(ldexp_f64, f64, f64, i32, i32, scaled(a, b))

LANEWISE(add_f16, f16, f16, a + b)
LANEWISE(sub_f16, f16, f16, a - b)
LANEWISE(subrev_f16, f16, f16, b - a)
LANEWISE(mul_f16, f16, f16, (a * b))
LANEWISE(fma_f16, f16, f16, to_odd(((f64)a * b) + c))
LANEWISE(mad_f16, f16, f16, unfused_f16(a, b, c))
LANEWISE(trunc_f16, f16, f16, truncf(a))
LANEWISE(ceil_f16, f16, f16, ceilf(a))
LANEWISE(floor_f16, f16, f16, floorf(a))
LANEWISE(rndne_f16, f16, f16, roundevenf(a))
LANEWISE(fract_f16, f16, f16, fraction(a, 1 - 0x1p-11))
LANEWISE(frexp_mant_f16, f16, f16, mantissa(a))
LANEWISE(frexp_exp_i16_f16, i16, f16, exponent(a))
LANE_FUNCTION(ldexp_f16, f16, f16, i16, i16, to_odd(scaled(a, b)))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_float_meanings[] = {
    {"v_add_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = add_f32},
    {"v_sub_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = sub_f32},
    {"v_subrev_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = subrev_f32},
    {"v_mul_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = mul_f32},
    {"v_fma_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = fma_f32},
    {"v_fmac_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, ACCUMULATES, .lanes = fma_f32},
    {"v_fmamk_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, LITERAL_B, .lanes = fma_f32},
    {"v_fmaak_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, LITERAL_C, .lanes = fma_f32},
    {"v_mad_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = mad_f32},
    {"v_mac_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, FLUSHES | ACCUMULATES,
     .lanes = mad_f32},
    {"v_madmk_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, FLUSHES | LITERAL_B,
     .lanes = mad_f32},
    {"v_madak_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, FLUSHES | LITERAL_C,
     .lanes = mad_f32},
    {"v_mad_legacy_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, FLUSHES,
     .lanes = mad_legacy_f32},
    {"v_mul_legacy_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = mul_legacy_f32},
    {"v_fma_legacy_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = fma_legacy_f32},
    {"v_fmac_legacy_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = fma_legacy_f32},
    {"v_fma_mix_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, MIXED, .lanes = fma_f32},
    {"v_fma_mixlo_f16", {F16, F32, F32, F32}, hrr_isa_run_vector, MIXED | KEEPS_HALF,
     .lanes = fma_mix_f16},
    {"v_fma_mixhi_f16", {F16, F32, F32, F32}, hrr_isa_run_vector, MIXED | KEEPS_HALF | HIGH_HALF,
     .lanes = fma_mix_f16},
    {"v_trunc_f32", {F32, F32}, hrr_isa_run_vector, .lanes = trunc_f32},
    {"v_ceil_f32", {F32, F32}, hrr_isa_run_vector, .lanes = ceil_f32},
    {"v_rndne_f32", {F32, F32}, hrr_isa_run_vector, .lanes = rndne_f32},
    {"v_floor_f32", {F32, F32}, hrr_isa_run_vector, .lanes = floor_f32},
    {"v_fract_f32", {F32, F32}, hrr_isa_run_vector, .lanes = fract_f32},
    {"v_frexp_mant_f32", {F32, F32}, hrr_isa_run_vector, .lanes = frexp_mant_f32},
    {"v_frexp_exp_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = frexp_exp_i32_f32},
    {"v_ldexp_f32", {F32, F32, I32}, hrr_isa_run_vector, .lanes = ldexp_f32},
    {"v_pk_fma_f32", {F32X2, F32X2, F32X2, F32X2}, hrr_isa_run_packed, .lanes = fma_f32},
    {"v_pk_mul_f32", {F32X2, F32X2, F32X2}, hrr_isa_run_packed, .lanes = mul_f32},
    {"v_pk_add_f32", {F32X2, F32X2, F32X2}, hrr_isa_run_packed, .lanes = add_f32},

    {"v_add_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = add_f64},
    {"v_mul_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = mul_f64},
    {"v_fma_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, .lanes = fma_f64},
    {"v_fmac_f64", {F64, F64, F64, F64}, hrr_isa_run_vector, ACCUMULATES, .lanes = fma_f64},
    {"v_trunc_f64", {F64, F64}, hrr_isa_run_vector, .lanes = trunc_f64},
    {"v_ceil_f64", {F64, F64}, hrr_isa_run_vector, .lanes = ceil_f64},
    {"v_rndne_f64", {F64, F64}, hrr_isa_run_vector, .lanes = rndne_f64},
    {"v_floor_f64", {F64, F64}, hrr_isa_run_vector, .lanes = floor_f64},
    {"v_fract_f64", {F64, F64}, hrr_isa_run_vector, .lanes = fract_f64},
    {"v_frexp_mant_f64", {F64, F64}, hrr_isa_run_vector, .lanes = frexp_mant_f64},
    {"v_frexp_exp_i32_f64", {I32, F64}, hrr_isa_run_vector, .lanes = frexp_exp_i32_f64},
    {"v_ldexp_f64", {F64, F64, I32}, hrr_isa_run_vector, .lanes = ldexp_f64},

    {"v_add_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = add_f16},
    {"v_sub_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = sub_f16},
    {"v_subrev_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = subrev_f16},
    {"v_mul_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = mul_f16},
    {"v_fma_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = fma_f16},
    {"v_fmac_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, ACCUMULATES, .lanes = fma_f16},
    {"v_fmamk_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, LITERAL_B, .lanes = fma_f16},
    {"v_fmaak_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, LITERAL_C, .lanes = fma_f16},
    {"v_fma_legacy_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = fma_f16},
    {"v_mad_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = mad_f16},
    {"v_mad_legacy_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = mad_f16},
    {"v_mac_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | ACCUMULATES,
     .lanes = mad_f16},
    {"v_madmk_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | LITERAL_B,
     .lanes = mad_f16},
    {"v_madak_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF | LITERAL_C,
     .lanes = mad_f16},
    {"v_trunc_f16", {F16, F16}, hrr_isa_run_vector, .lanes = trunc_f16},
    {"v_ceil_f16", {F16, F16}, hrr_isa_run_vector, .lanes = ceil_f16},
    {"v_rndne_f16", {F16, F16}, hrr_isa_run_vector, .lanes = rndne_f16},
    {"v_floor_f16", {F16, F16}, hrr_isa_run_vector, .lanes = floor_f16},
    {"v_fract_f16", {F16, F16}, hrr_isa_run_vector, .lanes = fract_f16},
    {"v_frexp_mant_f16", {F16, F16}, hrr_isa_run_vector, .lanes = frexp_mant_f16},
    {"v_frexp_exp_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = frexp_exp_i16_f16},
    {"v_ldexp_f16", {F16, F16, U16}, hrr_isa_run_vector, .lanes = ldexp_f16},
    {"v_pk_fma_f16", {F16X2, F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = fma_f16},
    {"v_pk_fmac_f16", {F16X2, F16X2, F16X2, F16X2}, hrr_isa_run_packed, ACCUMULATES,
     .lanes = fma_f16},
    {"v_pk_add_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = add_f16},
    {"v_pk_mul_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = mul_f16},

    {"s_add_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = add_f32},
    {"s_sub_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = sub_f32},
    {"s_mul_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = mul_f32},
    {"s_fmac_f32", {F32, F32, F32, F32}, hrr_isa_run_uniform, ACCUMULATES, .lanes = fma_f32},
    {"s_fmamk_f32", {F32, F32, F32, F32}, hrr_isa_run_uniform, LITERAL_B, .lanes = fma_f32},
    {"s_fmaak_f32", {F32, F32, F32, F32}, hrr_isa_run_uniform, LITERAL_C, .lanes = fma_f32},
    {"s_trunc_f32", {F32, F32}, hrr_isa_run_uniform, .lanes = trunc_f32},
    {"s_ceil_f32", {F32, F32}, hrr_isa_run_uniform, .lanes = ceil_f32},
    {"s_rndne_f32", {F32, F32}, hrr_isa_run_uniform, .lanes = rndne_f32},
    {"s_floor_f32", {F32, F32}, hrr_isa_run_uniform, .lanes = floor_f32},
    {"s_add_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = add_f16},
    {"s_sub_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = sub_f16},
    {"s_mul_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = mul_f16},
    {"s_fmac_f16", {F16, F16, F16, F16}, hrr_isa_run_uniform, ACCUMULATES, .lanes = fma_f16},
    {"s_trunc_f16", {F16, F16}, hrr_isa_run_uniform, .lanes = trunc_f16},
    {"s_ceil_f16", {F16, F16}, hrr_isa_run_uniform, .lanes = ceil_f16},
    {"s_rndne_f16", {F16, F16}, hrr_isa_run_uniform, .lanes = rndne_f16},
    {"s_floor_f16", {F16, F16}, hrr_isa_run_uniform, .lanes = floor_f16},
    {0},
};
/* clang-format on */
