/*
 * The functions that hardware approximates, to about a unit in the last place for 32 bits and less
 * well for 64. We give the host's nearest value, so last bits may differ from a GPU's.
 */
#include "softgpu/isa/vector.h"

#include <math.h>

#define MANTISSA_BITS 53

/* A turn is 2 pi. Folding the angle first makes the zeros exact. */
static f64 sine_of_turns(f64 turns)
{
    f64 angle = turns == 0 ? turns : turns - roundeven(turns);

    if (fabs(angle) > 0.25)
        angle = copysign(0.5, angle) - angle;
    return sin(2 * M_PI * angle);
}

static f64 cosine_of_turns(f64 turns)
{
    return sine_of_turns(0.25 - fabs(turns - roundeven(turns)));
}

/* 53 bits of 2 / pi: the segment `segment` of those that matter in reducing `angle`. */
static f64 two_over_pi_segment(u64 angle, u32 segment)
{
    static const u64 fraction[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
    };
    enum {
        KNOWN_BITS = 1201,
        LAST_SMALL_EXPONENT = 1077,
        FIRST_HUGE_EXPONENT = 1968
    };
    int exponent = (int)(angle >> 52 & 0x7ff);
    int first = (int)(segment % 32) * MANTISSA_BITS + GREATER(exponent - LAST_SMALL_EXPONENT, 0);
    u64 bits = 0;

    for (int position = first; position < first + MANTISSA_BITS; position++)
        bits = bits << 1 | (position < KNOWN_BITS &&
                            hrr_isa_bit(fraction[position / 64], 63 - (unsigned)position % 64));
    return ldexp((f64)bits, (exponent >= FIRST_HUGE_EXPONENT ? 128 : 0) - MANTISSA_BITS - first);
}

LANEWISE(rcp_f32, f32, f32, 1 / a)
LANEWISE(sqrt_f32, f32, f32, sqrtf(a))
LANEWISE(rsq_f32, f32, f32, 1 / sqrt(a))
LANEWISE(exp_f32, f32, f32, exp2f(a))
LANEWISE(log_f32, f32, f32, log2f(a))
LANEWISE(sin_f32, f32, f32, sine_of_turns(a))
LANEWISE(cos_f32, f32, f32, cosine_of_turns(a))

LANEWISE(rcp_f64, f64, f64, 1 / a)
LANEWISE(sqrt_f64, f64, f64, sqrt(a))
LANEWISE(rsq_f64, f64, f64, 1 / sqrt(a))
LANE_FUNCTION(trig_preop_f64, f64, u64, u32, u32, two_over_pi_segment(a, b))

LANEWISE(rcp_f16, f16, f16, 1 / a)
LANEWISE(sqrt_f16, f16, f16, sqrtf(a))
LANEWISE(rsq_f16, f16, f16, to_odd(1 / sqrt(a)))
LANEWISE(exp_f16, f16, f16, exp2f(a))
LANEWISE(log_f16, f16, f16, log2f(a))
LANEWISE(sin_f16, f16, f16, sine_of_turns(a))
LANEWISE(cos_f16, f16, f16, cosine_of_turns(a))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_transcendental_meanings[] = {
    {"v_rcp_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = rcp_f32},
    {"v_rcp_iflag_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = rcp_f32},
    {"v_sqrt_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = sqrt_f32},
    {"v_rsq_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = rsq_f32},
    {"v_exp_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = exp_f32},
    {"v_log_f32", {F32, F32}, hrr_isa_run_vector, FLUSHES, .lanes = log_f32},
    {"v_sin_f32", {F32, F32}, hrr_isa_run_vector, .lanes = sin_f32},
    {"v_cos_f32", {F32, F32}, hrr_isa_run_vector, .lanes = cos_f32},

    {"v_rcp_f64", {F64, F64}, hrr_isa_run_vector, .lanes = rcp_f64},
    {"v_sqrt_f64", {F64, F64}, hrr_isa_run_vector, .lanes = sqrt_f64},
    {"v_rsq_f64", {F64, F64}, hrr_isa_run_vector, .lanes = rsq_f64},
    {"v_trig_preop_f64", {F64, F64, U32}, hrr_isa_run_vector, .lanes = trig_preop_f64},

    {"v_rcp_f16", {F16, F16}, hrr_isa_run_vector, .lanes = rcp_f16},
    {"v_sqrt_f16", {F16, F16}, hrr_isa_run_vector, .lanes = sqrt_f16},
    {"v_rsq_f16", {F16, F16}, hrr_isa_run_vector, .lanes = rsq_f16},
    {"v_exp_f16", {F16, F16}, hrr_isa_run_vector, .lanes = exp_f16},
    {"v_log_f16", {F16, F16}, hrr_isa_run_vector, .lanes = log_f16},
    {"v_sin_f16", {F16, F16}, hrr_isa_run_vector, .lanes = sin_f16},
    {"v_cos_f16", {F16, F16}, hrr_isa_run_vector, .lanes = cos_f16},

    {"v_s_rcp_f32", {F32, F32}, hrr_isa_run_uniform, SCALAR_RESULT | FLUSHES, .lanes = rcp_f32},
    {"v_s_sqrt_f32", {F32, F32}, hrr_isa_run_uniform, SCALAR_RESULT | FLUSHES, .lanes = sqrt_f32},
    {"v_s_rsq_f32", {F32, F32}, hrr_isa_run_uniform, SCALAR_RESULT | FLUSHES, .lanes = rsq_f32},
    {"v_s_exp_f32", {F32, F32}, hrr_isa_run_uniform, SCALAR_RESULT | FLUSHES, .lanes = exp_f32},
    {"v_s_log_f32", {F32, F32}, hrr_isa_run_uniform, SCALAR_RESULT | FLUSHES, .lanes = log_f32},
    {"v_s_rcp_f16", {F16, F16}, hrr_isa_run_uniform, SCALAR_RESULT, .lanes = rcp_f16},
    {"v_s_sqrt_f16", {F16, F16}, hrr_isa_run_uniform, SCALAR_RESULT, .lanes = sqrt_f16},
    {"v_s_rsq_f16", {F16, F16}, hrr_isa_run_uniform, SCALAR_RESULT, .lanes = rsq_f16},
    {"v_s_exp_f16", {F16, F16}, hrr_isa_run_uniform, SCALAR_RESULT, .lanes = exp_f16},
    {"v_s_log_f16", {F16, F16}, hrr_isa_run_uniform, SCALAR_RESULT, .lanes = log_f16},
    {0},
};
/* clang-format on */
