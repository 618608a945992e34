/* Conversions. A float that becomes an integer saturates, and a NaN becomes zero. */
#include "softgpu/isa/vector.h"

#include <math.h>

HRR_ISA_INLINE f64 saturated(f64 value, f64 low, f64 high)
{
    return isnan(value) ? 0 : BOUNDED(value, low, high);
}

HRR_ISA_INLINE u32 halves(u32 low, u32 high)
{
    return high << 16 | low;
}

static u16 signed_norm(f64 value)
{
    return (u16)(i16)roundeven(saturated(value, -1, 1) * INT16_MAX);
}

static u16 unsigned_norm(f64 value)
{
    return (u16)roundeven(saturated(value, 0, 1) * UINT16_MAX);
}

HRR_ISA_INLINE u32 half_toward_zero(f32 value)
{
    u32 nearest = f16_to_bits(value);

    return fabsf(f16_from_bits(nearest)) > fabsf(value) ? nearest - 1 : nearest;
}

static u32 with_byte(u32 word, u32 position, f32 value)
{
    unsigned low = position % 4 * 8;

    return (word & ~(0xffU << low)) | (u32)roundeven(saturated(value, 0, UINT8_MAX)) << low;
}

static u16 saturated_byte(i16 value)
{
    return (u16)BOUNDED(value, 0, UINT8_MAX);
}

static u16 shifted_bytes(i32 a, i32 b, i32 count, i32 low, i32 high)
{
    return (u16)((uint8_t)BOUNDED(b >> (count & 31), low, high) << 8 |
                 (uint8_t)BOUNDED(a >> (count & 31), low, high));
}

static u16 saturated_short(i32 value)
{
    return (u16)BOUNDED(value, INT16_MIN, INT16_MAX);
}

LANEWISE(cvt_f32_i32, f32, i32, a)
LANEWISE(cvt_f32_u32, f32, u32, a)
LANEWISE(cvt_f64_i32, f64, i32, a)
LANEWISE(cvt_f64_u32, f64, u32, a)
LANEWISE(cvt_f16_i16, f16, i16, a)
LANEWISE(cvt_f16_u16, f16, u16, a)
LANEWISE(cvt_f32_ubyte0, f32, u32, (a & 0xff))
LANEWISE(cvt_f32_ubyte1, f32, u32, (a >> 8) & 0xff)
LANEWISE(cvt_f32_ubyte2, f32, u32, (a >> 16) & 0xff)
LANEWISE(cvt_f32_ubyte3, f32, u32, a >> 24)
LANEWISE(cvt_off_f32_i4, f32, u32, (f32)hrr_isa_sign_extend(a, 4) / 16)

LANEWISE(cvt_i32_f32, i32, f32, saturated(a, INT32_MIN, INT32_MAX))
LANEWISE(cvt_u32_f32, u32, f32, saturated(a, 0, UINT32_MAX))
LANEWISE(cvt_i32_f64, i32, f64, saturated(a, INT32_MIN, INT32_MAX))
LANEWISE(cvt_u32_f64, u32, f64, saturated(a, 0, UINT32_MAX))
LANEWISE(cvt_i16_f16, i16, f16, saturated(a, INT16_MIN, INT16_MAX))
LANEWISE(cvt_u16_f16, u16, f16, saturated(a, 0, UINT16_MAX))
LANEWISE(cvt_rpi_i32_f32, i32, f32, saturated(floor(a + 0.5), INT32_MIN, INT32_MAX))
LANEWISE(cvt_flr_i32_f32, i32, f32, saturated(floorf(a), INT32_MIN, INT32_MAX))
LANEWISE(cvt_norm_i16_f16, u16, f16, signed_norm(a))
LANEWISE(cvt_norm_u16_f16, u16, f16, unsigned_norm(a))

LANEWISE(cvt_f32_f64, f32, f64, a)
LANEWISE(cvt_f64_f32, f64, f32, a)
LANEWISE(cvt_f16_f32, f16, f32, a)
LANEWISE(cvt_f32_f16, f32, f16, a)
LANEWISE(cvt_hi_f32_f16, f32, u32, f16_from_bits(a >> 16))
LANEWISE(cvt_f32_bf16, f32, bf16, a)
LANEWISE(cvt_i32_i16, i32, i16, a)
LANEWISE(cvt_u32_u16, u32, u16, a)

LANEWISE(cvt_pkrtz_f16_f32, u32, f32, halves(half_toward_zero(a), half_toward_zero(b)))
LANEWISE(cvt_pk_f16_f32, u32, f32, halves(f16_to_bits(a), f16_to_bits(b)))
LANEWISE(cvt_pk_bf16_f32, u32, f32, halves(bf16_to_bits(a), bf16_to_bits(b)))
LANEWISE(cvt_pk_i16_f32, u32, f32,
         halves((u16)(i16)saturated(a, INT16_MIN, INT16_MAX),
                (u16)(i16)saturated(b, INT16_MIN, INT16_MAX)))
LANEWISE(cvt_pk_u16_f32, u32, f32,
         halves((u16)saturated(a, 0, UINT16_MAX), (u16)saturated(b, 0, UINT16_MAX)))
LANEWISE(ashr_pk_i8_i32, u16, i32, shifted_bytes(a, b, c, INT8_MIN, INT8_MAX))
LANEWISE(ashr_pk_u8_i32, u16, i32, shifted_bytes(a, b, c, 0, UINT8_MAX))
LANEWISE(cvt_pknorm_i16_f32, u32, f32, halves(signed_norm(a), signed_norm(b)))
LANEWISE(cvt_pknorm_u16_f32, u32, f32, halves(unsigned_norm(a), unsigned_norm(b)))
LANEWISE(cvt_pknorm_i16_f16, u32, f16, halves(signed_norm(a), signed_norm(b)))
LANEWISE(cvt_pknorm_u16_f16, u32, f16, halves(unsigned_norm(a), unsigned_norm(b)))
LANEWISE(cvt_pk_u16_u32, u32, u32, halves((u16)LESSER(a, UINT16_MAX), (u16)LESSER(b, UINT16_MAX)))
LANEWISE(cvt_pk_i16_i32, u32, i32, halves(saturated_short(a), saturated_short(b)))
LANEWISE(sat_pk_u8_i16, u16, u32, saturated_byte((i16)(a >> 16)) << 8 | saturated_byte((i16)a))
LANE_FUNCTION(cvt_pk_u8_f32, u32, f32, u32, u32, with_byte(c, b, a))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_convert_meanings[] = {
    {"v_cvt_f32_i32", {F32, I32}, hrr_isa_run_vector, .lanes = cvt_f32_i32},
    {"v_cvt_f32_u32", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_u32},
    {"v_cvt_f64_i32", {F64, I32}, hrr_isa_run_vector, .lanes = cvt_f64_i32},
    {"v_cvt_f64_u32", {F64, U32}, hrr_isa_run_vector, .lanes = cvt_f64_u32},
    {"v_cvt_f16_i16", {F16, U16}, hrr_isa_run_vector, .lanes = cvt_f16_i16},
    {"v_cvt_f16_u16", {F16, U16}, hrr_isa_run_vector, .lanes = cvt_f16_u16},
    {"v_cvt_f32_ubyte0", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte0},
    {"v_cvt_f32_ubyte1", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte1},
    {"v_cvt_f32_ubyte2", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte2},
    {"v_cvt_f32_ubyte3", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte3},
    {"v_cvt_off_f32_i4", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_off_f32_i4},

    {"v_cvt_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_i32_f32},
    {"v_cvt_u32_f32", {U32, F32}, hrr_isa_run_vector, .lanes = cvt_u32_f32},
    {"v_cvt_i32_f64", {I32, F64}, hrr_isa_run_vector, .lanes = cvt_i32_f64},
    {"v_cvt_u32_f64", {U32, F64}, hrr_isa_run_vector, .lanes = cvt_u32_f64},
    {"v_cvt_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_i16_f16},
    {"v_cvt_u16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_u16_f16},
    {"v_cvt_rpi_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_rpi_i32_f32},
    {"v_cvt_flr_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_flr_i32_f32},
    {"v_cvt_norm_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_norm_i16_f16},
    {"v_cvt_norm_u16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_norm_u16_f16},

    {"v_cvt_f32_f64", {F32, F64}, hrr_isa_run_vector, .lanes = cvt_f32_f64},
    {"v_cvt_f64_f32", {F64, F32}, hrr_isa_run_vector, .lanes = cvt_f64_f32},
    {"v_cvt_f16_f32", {F16, F32}, hrr_isa_run_vector, .lanes = cvt_f16_f32},
    {"v_cvt_f32_f16", {F32, F16}, hrr_isa_run_vector, .lanes = cvt_f32_f16},
    {"v_cvt_f32_bf16", {F32, BF16}, hrr_isa_run_vector, .lanes = cvt_f32_bf16},
    {"v_cvt_i32_i16", {I32, U16}, hrr_isa_run_vector, .lanes = cvt_i32_i16},
    {"v_cvt_u32_u16", {U32, U16}, hrr_isa_run_vector, .lanes = cvt_u32_u16},

    {"v_cvt_pk_f16_f32", {F16X2, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pk_f16_f32},
    {"v_cvt_pk_bf16_f32", {BF16X2, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pk_bf16_f32},
    {"v_cvt_pk_i16_f32", {U32, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pk_i16_f32},
    {"v_cvt_pk_u16_f32", {U32, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pk_u16_f32},
    {"v_ashr_pk_i8_i32", {U16, I32, I32, U32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = ashr_pk_i8_i32},
    {"v_ashr_pk_u8_i32", {U16, I32, I32, U32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = ashr_pk_u8_i32},
    {"v_cvt_pkrtz_f16_f32", {U32, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pkrtz_f16_f32},
    {"v_cvt_pknorm_i16_f32", {U32, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pknorm_i16_f32},
    {"v_cvt_pknorm_u16_f32", {U32, F32, F32}, hrr_isa_run_vector, .lanes = cvt_pknorm_u16_f32},
    {"v_cvt_pknorm_i16_f16", {U32, F16, F16}, hrr_isa_run_vector, .lanes = cvt_pknorm_i16_f16},
    {"v_cvt_pknorm_u16_f16", {U32, F16, F16}, hrr_isa_run_vector, .lanes = cvt_pknorm_u16_f16},
    {"v_cvt_pk_u16_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = cvt_pk_u16_u32},
    {"v_cvt_pk_i16_i32", {U32, I32, I32}, hrr_isa_run_vector, .lanes = cvt_pk_i16_i32},
    {"v_sat_pk_u8_i16", {U16, U32}, hrr_isa_run_vector, .lanes = sat_pk_u8_i16},
    {"v_cvt_pk_u8_f32", {U32, F32, U32, U32}, hrr_isa_run_vector, .lanes = cvt_pk_u8_f32},

    {"s_cvt_f32_i32", {F32, I32}, hrr_isa_run_uniform, .lanes = cvt_f32_i32},
    {"s_cvt_f32_u32", {F32, U32}, hrr_isa_run_uniform, .lanes = cvt_f32_u32},
    {"s_cvt_i32_f32", {I32, F32}, hrr_isa_run_uniform, .lanes = cvt_i32_f32},
    {"s_cvt_u32_f32", {U32, F32}, hrr_isa_run_uniform, .lanes = cvt_u32_f32},
    {"s_cvt_f16_f32", {F16, F32}, hrr_isa_run_uniform, .lanes = cvt_f16_f32},
    {"s_cvt_f32_f16", {F32, F16}, hrr_isa_run_uniform, .lanes = cvt_f32_f16},
    {"s_cvt_hi_f32_f16", {F32, U32}, hrr_isa_run_uniform, .lanes = cvt_hi_f32_f16},
    {"s_cvt_pk_rtz_f16_f32", {U32, F32, F32}, hrr_isa_run_uniform, .lanes = cvt_pkrtz_f16_f32},
    {0},
};
/* clang-format on */
