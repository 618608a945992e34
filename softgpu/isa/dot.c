/* Dot products of the values that a register packs. Floats are summed in a double. */
#include "softgpu/isa/element.h"
#include "softgpu/isa/vector.h"

/* Bit N of `signs` says that source N is signed. */
enum {
    BOTH_SIGNED = 3,
};

HRR_ISA_INLINE i32 integer_at(u32 word, unsigned low, unsigned width, u32 is_signed)
{
    i32 sign = (i32)(is_signed << (width - 1));

    return ((i32)(word >> low & ((1U << width) - 1)) ^ sign) - sign;
}

HRR_ISA_INLINE i32 dot(u32 a, u32 b, unsigned width, u32 signs)
{
    i32 sum = 0;

#pragma GCC unroll 8
    for (unsigned low = 0; low < 32; low += width)
        sum += integer_at(a, low, width, signs & 1) * integer_at(b, low, width, signs >> 1);
    return sum;
}

HRR_ISA_INLINE i64 wide_dot(u32 a, u32 b, u32 signs)
{
    return (i64)integer_at(a, 0, 16, signs & 1) * integer_at(b, 0, 16, signs >> 1) +
           (i64)integer_at(a, 16, 16, signs & 1) * integer_at(b, 16, 16, signs >> 1);
}

HRR_ISA_INLINE i64 saturated(i64 sum)
{
    return BOUNDED(sum, INT32_MIN, INT32_MAX);
}

/* A product of halves is exact as a float. */
HRR_ISA_INLINE f64 dot_of_halves(u32 a, u32 b)
{
    return (f64)(f16_from_bits(a) * f16_from_bits(b)) +
           (f64)(f16_from_bits(a >> 16) * f16_from_bits(b >> 16));
}

HRR_ISA_INLINE f64 dot_of_bfloats(u32 a, u32 b)
{
    return (f64)bf16_from_bits(a) * bf16_from_bits(b) +
           (f64)bf16_from_bits(a >> 16) * bf16_from_bits(b >> 16);
}

static f64 dot_of_bytes(const struct hrr_isa_wave *wave, enum hrr_isa_type a_type, u32 a,
                        enum hrr_isa_type b_type, u32 b)
{
    f64 sum = 0;

    for (unsigned low = 0; low < 32; low += 8)
        sum += hrr_isa_minifloat_value(wave, a_type, a >> low) *
               hrr_isa_minifloat_value(wave, b_type, b >> low);
    return sum;
}

HRR_ISA_INLINE u32 flushed_halves(u32 pair)
{
    return pair &
           (0x80008000 | (pair & 0x7c00 ? 0xffff : 0) | (pair & 0x7c000000 ? 0xffff0000 : 0));
}

LANE_FUNCTION(dot2_whole, f32, u32, u32, f32, dot_of_halves(a, b) + c)
LANE_FUNCTION(dot2_flushed, f32, u32, u32, f32,
              dot_of_halves(flushed_halves(a), flushed_halves(b)) + c)

static void dot2_f32_f16(const struct hrr_isa_wave *wave, u32 *result, const u32 *a, const u32 *b,
                         const u32 *c, const u32 *d)
{
    (wave->architecture->flushes_products ? dot2_flushed : dot2_whole)(wave, result, a, b, c, d);
}

LANE_FUNCTION(dot2_f32_bf16, f32, u32, u32, f32, dot_of_bfloats(a, b) + c)
LANE_FUNCTION(dot2_f16_f16, f16, u32, u32, f16, to_odd(dot_of_halves(a, b) + c))
LANE_FUNCTION(dot2_bf16_bf16, bf16, u32, u32, bf16, to_odd(dot_of_bfloats(a, b) + c))
LANE_FUNCTION(dot4_f32_fp8_fp8, f32, u32, u32, f32, dot_of_bytes(wave, FP8, a, FP8, b) + c)
LANE_FUNCTION(dot4_f32_fp8_bf8, f32, u32, u32, f32, dot_of_bytes(wave, FP8, a, BF8, b) + c)
LANE_FUNCTION(dot4_f32_bf8_fp8, f32, u32, u32, f32, dot_of_bytes(wave, BF8, a, FP8, b) + c)
LANE_FUNCTION(dot4_f32_bf8_bf8, f32, u32, u32, f32, dot_of_bytes(wave, BF8, a, BF8, b) + c)

LANEWISE(dot2_i32_i16, u32, u32, wide_dot(a, b, BOTH_SIGNED) + c)
LANEWISE(dot2_i32_i16_clamp, u32, u32, saturated(wide_dot(a, b, BOTH_SIGNED) + (i32)c))
LANEWISE(dot2_u32_u16, u32, u32, wide_dot(a, b, 0) + c)
LANEWISE(dot2_u32_u16_clamp, u32, u32, LESSER(wide_dot(a, b, 0) + c, UINT32_MAX))
LANEWISE(dot4_i32_i8, u32, u32, (u32)dot(a, b, 8, BOTH_SIGNED) + c)
LANEWISE(dot4_i32_i8_clamp, u32, u32, saturated((i64)dot(a, b, 8, BOTH_SIGNED) + (i32)c))
LANEWISE(dot4_u32_u8, u32, u32, (u32)dot(a, b, 8, 0) + c)
LANEWISE(dot4_u32_u8_clamp, u32, u32, LESSER((i64)dot(a, b, 8, 0) + c, UINT32_MAX))
LANEWISE(dot4_i32_iu8, u32, u32, (u32)dot(a, b, 8, d) + c)
LANEWISE(dot4_i32_iu8_clamp, u32, u32, saturated((i64)dot(a, b, 8, d) + (i32)c))
LANEWISE(dot8_i32_i4, u32, u32, (u32)dot(a, b, 4, BOTH_SIGNED) + c)
LANEWISE(dot8_i32_i4_clamp, u32, u32, saturated((i64)dot(a, b, 4, BOTH_SIGNED) + (i32)c))
LANEWISE(dot8_u32_u4, u32, u32, (u32)dot(a, b, 4, 0) + c)
LANEWISE(dot8_u32_u4_clamp, u32, u32, LESSER((i64)dot(a, b, 4, 0) + c, UINT32_MAX))
LANEWISE(dot8_i32_iu4, u32, u32, (u32)dot(a, b, 4, d) + c)
LANEWISE(dot8_i32_iu4_clamp, u32, u32, saturated((i64)dot(a, b, 4, d) + (i32)c))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_dot_meanings[] = {
    {"v_dot2_f32_f16", {F32, F16X2, F16X2, F32}, hrr_isa_run_vector, FLUSHES,
     .lanes = dot2_f32_f16},
    {"v_dot2c_f32_f16", {F32, F16X2, F16X2, F32}, hrr_isa_run_vector, FLUSHES | ACCUMULATES,
     .lanes = dot2_f32_f16},
    {"v_dot2_f32_bf16", {F32, BF16X2, BF16X2, F32}, hrr_isa_run_vector, FLUSHES,
     .lanes = dot2_f32_bf16},
    {"v_dot2c_f32_bf16", {F32, BF16X2, BF16X2, F32}, hrr_isa_run_vector, FLUSHES | ACCUMULATES,
     .lanes = dot2_f32_bf16},
    {"v_dot2_f16_f16", {F16, F16X2, F16X2, F16}, hrr_isa_run_vector, .lanes = dot2_f16_f16},
    {"v_dot2_bf16_bf16", {BF16, BF16X2, BF16X2, BF16}, hrr_isa_run_vector, .lanes = dot2_bf16_bf16},
    {"v_dot4_f32_fp8_fp8", {F32, U32, U32, F32}, hrr_isa_run_vector, .lanes = dot4_f32_fp8_fp8},
    {"v_dot4_f32_fp8_bf8", {F32, U32, U32, F32}, hrr_isa_run_vector, .lanes = dot4_f32_fp8_bf8},
    {"v_dot4_f32_bf8_fp8", {F32, U32, U32, F32}, hrr_isa_run_vector, .lanes = dot4_f32_bf8_fp8},
    {"v_dot4_f32_bf8_bf8", {F32, U32, U32, F32}, hrr_isa_run_vector, .lanes = dot4_f32_bf8_bf8},

    {"v_dot2_i32_i16", {I32, U16X2, U16X2, I32}, hrr_isa_run_vector,
     .lanes = dot2_i32_i16, .saturating = dot2_i32_i16_clamp},
    {"v_dot2_u32_u16", {U32, U16X2, U16X2, U32}, hrr_isa_run_vector,
     .lanes = dot2_u32_u16, .saturating = dot2_u32_u16_clamp},
    {"v_dot2c_i32_i16", {I32, U16X2, U16X2, I32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = dot2_i32_i16},
    {"v_dot4_i32_i8", {I32, U32, U32, I32}, hrr_isa_run_vector,
     .lanes = dot4_i32_i8, .saturating = dot4_i32_i8_clamp},
    {"v_dot4_u32_u8", {U32, U32, U32, U32}, hrr_isa_run_vector,
     .lanes = dot4_u32_u8, .saturating = dot4_u32_u8_clamp},
    {"v_dot4_i32_iu8", {I32, U32, U32, I32}, hrr_isa_run_vector, CHOOSES_SIGNS,
     .lanes = dot4_i32_iu8, .saturating = dot4_i32_iu8_clamp},
    {"v_dot4c_i32_i8", {I32, U32, U32, I32}, hrr_isa_run_vector, ACCUMULATES, .lanes = dot4_i32_i8},
    {"v_dot8_i32_i4", {I32, U32, U32, I32}, hrr_isa_run_vector,
     .lanes = dot8_i32_i4, .saturating = dot8_i32_i4_clamp},
    {"v_dot8_u32_u4", {U32, U32, U32, U32}, hrr_isa_run_vector,
     .lanes = dot8_u32_u4, .saturating = dot8_u32_u4_clamp},
    {"v_dot8_i32_iu4", {I32, U32, U32, I32}, hrr_isa_run_vector, CHOOSES_SIGNS,
     .lanes = dot8_i32_iu4, .saturating = dot8_i32_iu4_clamp},
    {"v_dot8c_i32_i4", {I32, U32, U32, I32}, hrr_isa_run_vector, ACCUMULATES, .lanes = dot8_i32_i4},
    {0},
};
/* clang-format on */
