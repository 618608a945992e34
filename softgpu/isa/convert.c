/* Vector conversions. A float that becomes an integer saturates, and a NaN becomes zero. */
#include "softgpu/isa/vector.h"

#include <math.h>

HRR_ISA_INLINE f64 saturated(f64 value, f64 low, f64 high)
{
    return isnan(value) ? 0 : BOUNDED(value, low, high);
}

static u32 halves(u16 low, u16 high)
{
    return (u32)high << 16 | low;
}

static u16 signed_norm(f64 value)
{
    return (u16)(i16)roundeven(saturated(value, -1, 1) * INT16_MAX);
}

static u16 unsigned_norm(f64 value)
{
    return (u16)roundeven(saturated(value, 0, 1) * UINT16_MAX);
}

static u16 half_toward_zero(f32 value)
{
    u16 nearest = hrr_isa_half_bits(value);

    return fabs(hrr_isa_half_value(nearest)) > fabsf(value) ? (u16)(nearest - 1) : nearest;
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

static u16 saturated_short(i32 value)
{
    return (u16)BOUNDED(value, INT16_MIN, INT16_MAX);
}

WIDE_LANEWISE(cvt_f32_i32, f32, i32, a)
WIDE_LANEWISE(cvt_f32_u32, f32, u32, a)
WIDE_LANEWISE(cvt_f64_i32, f64, i32, a)
WIDE_LANEWISE(cvt_f64_u32, f64, u32, a)
LANEWISE(cvt_f16_i16, f16, i16, a)
LANEWISE(cvt_f16_u16, f16, u16, a)
LANEWISE(cvt_f32_ubyte0, f32, u32, (a & 0xff))
LANEWISE(cvt_f32_ubyte1, f32, u32, (a >> 8) & 0xff)
LANEWISE(cvt_f32_ubyte2, f32, u32, (a >> 16) & 0xff)
LANEWISE(cvt_f32_ubyte3, f32, u32, a >> 24)
LANEWISE(cvt_off_f32_i4, f32, u32, (f32)hrr_isa_sign_extend(a, 4) / 16)

WIDE_LANEWISE(cvt_i32_f32, i32, f32, saturated(a, INT32_MIN, INT32_MAX))
WIDE_LANEWISE(cvt_u32_f32, u32, f32, saturated(a, 0, UINT32_MAX))
WIDE_LANEWISE(cvt_i32_f64, i32, f64, saturated(a, INT32_MIN, INT32_MAX))
WIDE_LANEWISE(cvt_u32_f64, u32, f64, saturated(a, 0, UINT32_MAX))
LANEWISE(cvt_i16_f16, i16, f16, saturated(a, INT16_MIN, INT16_MAX))
LANEWISE(cvt_u16_f16, u16, f16, saturated(a, 0, UINT16_MAX))
LANEWISE(cvt_rpi_i32_f32, i32, f32, saturated(floor(a + 0.5), INT32_MIN, INT32_MAX))
LANEWISE(cvt_flr_i32_f32, i32, f32, saturated(floorf(a), INT32_MIN, INT32_MAX))
LANEWISE(cvt_norm_i16_f16, u16, f16, signed_norm(a))
LANEWISE(cvt_norm_u16_f16, u16, f16, unsigned_norm(a))

WIDE_LANEWISE(cvt_f32_f64, f32, f64, a)
WIDE_LANEWISE(cvt_f64_f32, f64, f32, a)
LANEWISE(cvt_f16_f32, f16, f32, a)
LANEWISE(cvt_f32_f16, f32, f16, a)

LANEWISE(cvt_pkrtz_f16_f32, u32, f32, halves(half_toward_zero(a), half_toward_zero(b)))
LANEWISE(cvt_pknorm_i16_f32, u32, f32, halves(signed_norm(a), signed_norm(b)))
LANEWISE(cvt_pknorm_u16_f32, u32, f32, halves(unsigned_norm(a), unsigned_norm(b)))
LANEWISE(cvt_pknorm_i16_f16, u32, f16, halves(signed_norm(a), signed_norm(b)))
LANEWISE(cvt_pknorm_u16_f16, u32, f16, halves(unsigned_norm(a), unsigned_norm(b)))
LANEWISE(cvt_pk_u16_u32, u32, u32, halves((u16)LESSER(a, UINT16_MAX), (u16)LESSER(b, UINT16_MAX)))
LANEWISE(cvt_pk_i16_i32, u32, i32, halves(saturated_short(a), saturated_short(b)))
LANEWISE(sat_pk_u8_i16, u16, u32, saturated_byte((i16)(a >> 16)) << 8 | saturated_byte((i16)a))
LANE_FUNCTION(cvt_pk_u8_f32, u32, f32, u32, u32, with_byte(c, b, a))

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_convert_opcodes[] = {
    {VOP1 + 5, "v_cvt_f32_i32", {F32, I32}, hrr_isa_run_vector, .lanes = cvt_f32_i32},
    {VOP1 + 6, "v_cvt_f32_u32", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_u32},
    {VOP1 + 4, "v_cvt_f64_i32", {F64, I32}, hrr_isa_run_vector, .lanes = cvt_f64_i32},
    {VOP1 + 22, "v_cvt_f64_u32", {F64, U32}, hrr_isa_run_vector, .lanes = cvt_f64_u32},
    {VOP1 + 58, "v_cvt_f16_i16", {F16, U16}, hrr_isa_run_vector, .lanes = cvt_f16_i16},
    {VOP1 + 57, "v_cvt_f16_u16", {F16, U16}, hrr_isa_run_vector, .lanes = cvt_f16_u16},
    {VOP1 + 17, "v_cvt_f32_ubyte0", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte0},
    {VOP1 + 18, "v_cvt_f32_ubyte1", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte1},
    {VOP1 + 19, "v_cvt_f32_ubyte2", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte2},
    {VOP1 + 20, "v_cvt_f32_ubyte3", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_f32_ubyte3},
    {VOP1 + 14, "v_cvt_off_f32_i4", {F32, U32}, hrr_isa_run_vector, .lanes = cvt_off_f32_i4},

    {VOP1 + 8, "v_cvt_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_i32_f32},
    {VOP1 + 7, "v_cvt_u32_f32", {U32, F32}, hrr_isa_run_vector, .lanes = cvt_u32_f32},
    {VOP1 + 3, "v_cvt_i32_f64", {I32, F64}, hrr_isa_run_vector, .lanes = cvt_i32_f64},
    {VOP1 + 21, "v_cvt_u32_f64", {U32, F64}, hrr_isa_run_vector, .lanes = cvt_u32_f64},
    {VOP1 + 60, "v_cvt_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_i16_f16},
    {VOP1 + 59, "v_cvt_u16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_u16_f16},
    {VOP1 + 12, "v_cvt_rpi_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_rpi_i32_f32},
    {VOP1 + 13, "v_cvt_flr_i32_f32", {I32, F32}, hrr_isa_run_vector, .lanes = cvt_flr_i32_f32},
    {VOP1 + 77, "v_cvt_norm_i16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_norm_i16_f16},
    {VOP1 + 78, "v_cvt_norm_u16_f16", {U16, F16}, hrr_isa_run_vector, .lanes = cvt_norm_u16_f16},

    {VOP1 + 15, "v_cvt_f32_f64", {F32, F64}, hrr_isa_run_vector, .lanes = cvt_f32_f64},
    {VOP1 + 16, "v_cvt_f64_f32", {F64, F32}, hrr_isa_run_vector, .lanes = cvt_f64_f32},
    {VOP1 + 10, "v_cvt_f16_f32", {F16, F32}, hrr_isa_run_vector, .lanes = cvt_f16_f32},
    {VOP1 + 11, "v_cvt_f32_f16", {F32, F16}, hrr_isa_run_vector, .lanes = cvt_f32_f16},

    {VOP3 + 662, "v_cvt_pkrtz_f16_f32", {U32, F32, F32}, hrr_isa_run_vector,
     .lanes = cvt_pkrtz_f16_f32},
    {VOP3 + 660, "v_cvt_pknorm_i16_f32", {U32, F32, F32}, hrr_isa_run_vector,
     .lanes = cvt_pknorm_i16_f32},
    {VOP3 + 661, "v_cvt_pknorm_u16_f32", {U32, F32, F32}, hrr_isa_run_vector,
     .lanes = cvt_pknorm_u16_f32},
    {VOP3 + 665, "v_cvt_pknorm_i16_f16", {U32, F16, F16}, hrr_isa_run_vector,
     .lanes = cvt_pknorm_i16_f16},
    {VOP3 + 666, "v_cvt_pknorm_u16_f16", {U32, F16, F16}, hrr_isa_run_vector,
     .lanes = cvt_pknorm_u16_f16},
    {VOP3 + 663, "v_cvt_pk_u16_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = cvt_pk_u16_u32},
    {VOP3 + 664, "v_cvt_pk_i16_i32", {U32, I32, I32}, hrr_isa_run_vector, .lanes = cvt_pk_i16_i32},
    {VOP1 + 79, "v_sat_pk_u8_i16", {U16, U32}, hrr_isa_run_vector, .lanes = sat_pk_u8_i16},
    {VOP3 + 477, "v_cvt_pk_u8_f32", {U32, F32, U32, U32}, hrr_isa_run_vector,
     .lanes = cvt_pk_u8_f32},
    {0},
};
/* clang-format on */
