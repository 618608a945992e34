/* Vector integer arithmetic. */
#include "softgpu/isa/vector.h"

HRR_ISA_INLINE u64 unsigned_24(u32 value)
{
    return value & 0xffffff;
}

HRR_ISA_INLINE i64 signed_24(u32 value)
{
    return (i32)(value << 8) >> 8;
}

static i64 bounded(i64 value, i64 low, i64 high)
{
    return BOUNDED(value, low, high);
}

/* Bit 64 of the sum, which is its sign when no bit is lost. */
static bool is_negative_sum(i64 a, i64 b)
{
    i64 sum;

    return __builtin_add_overflow(a, b, &sum) ? a < 0 : sum < 0;
}

/* Sums the distances between the fields of a and b. A masked sum skips b's zeros. */
static u32 sum_of_distances(u32 a, u32 b, unsigned width, bool is_masked)
{
    u32 sum = 0;

    for (unsigned low = 0; low < 32; low += width) {
        u32 left = hrr_isa_bits(a, low + width - 1, low);
        u32 right = hrr_isa_bits(b, low + width - 1, low);

        if (right != 0 || !is_masked)
            sum += GREATER(left, right) - LESSER(left, right);
    }
    return sum;
}

static u32 average_bytes(u32 a, u32 b, u32 round_up)
{
    u32 result = 0;

    for (unsigned low = 0; low < 32; low += 8)
        result |= ((a >> low & 0xff) + (b >> low & 0xff) + (round_up >> low & 1)) / 2 << low;
    return result;
}

/* RDNA finds a work-item's index with this. It vectorises better as two words. */
HRR_ISA_WIDE static void mad_u64_u32(const struct hrr_isa_wave *wave, u32 *result, const u32 *a,
                                     const u32 *b, const u32 *c, const u32 *d)
{
    (void)d;
    FOR_EACH_LANE (lane, wave->size) {
        u32 low = a[lane] * b[lane] + c[lane];
        u32 high = (u32)((u64)a[lane] * b[lane] >> 32) + c[HRR_ISA_LANES + lane] + (low < c[lane]);

        result[lane] = low;
        result[HRR_ISA_LANES + lane] = high;
    }
}

LANEWISE(add_u32, u32, u32, a + b)
LANEWISE(sub_u32, u32, u32, a - b)
LANEWISE(subrev_u32, u32, u32, b - a)
LANEWISE(add3_u32, u32, u32, a + b + c)
LANEWISE(subb_u32, u32, u32, a - b - c)
LANEWISE(subbrev_u32, u32, u32, b - a - c)
/* What leaves bit 31. Without a carry in, c is zero. */
LANEWISE(add_carries, u32, u32, ((a & b) | ((a | b) & ~(a + b + c))) >> 31)
LANEWISE(sub_borrows, u32, u32, ((~a & b) | ((~a | b) & (a - b - c))) >> 31)
LANEWISE(subrev_borrows, u32, u32, ((~b & a) | ((~b | a) & (b - a - c))) >> 31)
LANEWISE(add_u32_clamp, u32, u32, bounded((i64)a + b + c, 0, UINT32_MAX))
LANEWISE(sub_u32_clamp, u32, u32, bounded((i64)a - b - c, 0, UINT32_MAX))
LANEWISE(subrev_u32_clamp, u32, u32, bounded((i64)b - a - c, 0, UINT32_MAX))
LANEWISE(add_i32_clamp, i32, i32, bounded((i64)a + b, INT32_MIN, INT32_MAX))
LANEWISE(sub_i32_clamp, i32, i32, bounded((i64)a - b, INT32_MIN, INT32_MAX))
LANEWISE(lshl_add_u32, u32, u32, (a << b % 32) + c)
LANEWISE(add_lshl_u32, u32, u32, (a + b) << c % 32)
LANEWISE(xad_u32, u32, u32, (a ^ b) + c)
LANE_FUNCTION(lshl_add_u64, u64, u64, u32, u64, (a << b % 8) + c)

LANEWISE(mul_lo_u32, u32, u32, (a * b))
LANEWISE(mul_hi_u32, u32, u32, ((u64)a * b) >> 32)
LANEWISE(mul_hi_i32, i32, i32, ((i64)a * b) >> 32)
LANEWISE(mad_u32_u24, u32, u32, unsigned_24(a) * unsigned_24(b) + c)
LANEWISE(mad_i32_i24, u32, u32, signed_24(a) * signed_24(b) + c)
LANEWISE(mad_u24_clamp, u32, u32, LESSER(unsigned_24(a) * unsigned_24(b) + c, UINT32_MAX))
LANEWISE(mad_i24_clamp, i32, u32,
         bounded(signed_24(a) * signed_24(b) + (i32)c, INT32_MIN, INT32_MAX))
LANEWISE(mul_hi_u32_u24, u32, u32, (unsigned_24(a) * unsigned_24(b)) >> 32)
LANEWISE(mul_hi_i32_i24, i32, u32, (signed_24(a) * signed_24(b)) >> 32)
LANE_FUNCTION(mad_u64_carries, u32, u32, u32, u64, ((u64)a * b) + c < c)
LANE_FUNCTION(mad_i64_i32, u64, i32, i32, u64, (u64)((i64)a *b) + c)
LANE_FUNCTION(mad_i64_carries, u32, i32, i32, i64, is_negative_sum(((i64)a * b), c))
LANE_FUNCTION(mad_u32_u16, u32, u16, u16, u32, ((u32)a * b) + c)
LANE_FUNCTION(mad_i32_i16, u32, i16, i16, u32, (u32)(a *b) + c)

LANEWISE(sad_u8, u32, u32, sum_of_distances(a, b, 8, false) + c)
LANEWISE(sad_hi_u8, u32, u32, (sum_of_distances(a, b, 8, false) << 16) + c)
LANEWISE(sad_u16, u32, u32, sum_of_distances(a, b, 16, false) + c)
LANEWISE(sad_u32, u32, u32, sum_of_distances(a, b, 32, false) + c)
LANEWISE(msad_u8, u32, u32, sum_of_distances(a, b, 8, true) + c)
LANEWISE(lerp_u8, u32, u32, average_bytes(a, b, c))

LANEWISE(add_u16, u16, u16, a + b)
LANEWISE(sub_u16, u16, u16, a - b)
LANEWISE(subrev_u16, u16, u16, b - a)
LANEWISE(mad_u16, u16, u32, (a * b) + c)
LANEWISE(add_u16_clamp, u16, u16, bounded(a + b, 0, UINT16_MAX))
LANEWISE(sub_u16_clamp, u16, u16, bounded(a - b, 0, UINT16_MAX))
LANEWISE(subrev_u16_clamp, u16, u16, bounded(b - a, 0, UINT16_MAX))
LANEWISE(mad_u16_clamp, u16, u16, bounded(((i64)a * b) + c, 0, UINT16_MAX))
LANEWISE(add_i16_clamp, i16, i16, bounded(a + b, INT16_MIN, INT16_MAX))
LANEWISE(sub_i16_clamp, i16, i16, bounded(a - b, INT16_MIN, INT16_MAX))
LANEWISE(mad_i16_clamp, i16, i16, bounded((a * b) + c, INT16_MIN, INT16_MAX))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_integer_meanings[] = {
    {"v_add_u32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = add_u32, .saturating = add_u32_clamp},
    {"v_sub_u32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = sub_u32, .saturating = sub_u32_clamp},
    {"v_subrev_u32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = subrev_u32, .saturating = subrev_u32_clamp},
    {"v_add_i32", {I32, I32, I32}, hrr_isa_run_vector,
     .lanes = add_u32, .saturating = add_i32_clamp},
    {"v_sub_i32", {I32, I32, I32}, hrr_isa_run_vector,
     .lanes = sub_u32, .saturating = sub_i32_clamp},
    {"v_add_co_u32", {U32, U32, U32}, hrr_isa_run_vector, CARRIES,
     .lanes = add_u32, .saturating = add_u32_clamp, .variant = 1, .condition = add_carries},
    {"v_sub_co_u32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = sub_u32, .saturating = sub_u32_clamp, .variant = 1, .condition = sub_borrows},
    {"v_subrev_co_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = subrev_u32,
     .saturating = subrev_u32_clamp, .variant = 1, .condition = subrev_borrows},
    {"v_addc_co_u32", {U32, U32, U32, MASK}, hrr_isa_run_vector, CARRIES,
     .lanes = add3_u32, .saturating = add_u32_clamp, .variant = 1, .condition = add_carries},
    {"v_subb_co_u32", {U32, U32, U32, MASK}, hrr_isa_run_vector,
     .lanes = subb_u32, .saturating = sub_u32_clamp, .variant = 1, .condition = sub_borrows},
    {"v_subbrev_co_u32", {U32, U32, U32, MASK}, hrr_isa_run_vector, .lanes = subbrev_u32,
     .saturating = subrev_u32_clamp, .variant = 1, .condition = subrev_borrows},
    {"v_add3_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = add3_u32},
    {"v_lshl_add_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = lshl_add_u32},
    {"v_add_lshl_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = add_lshl_u32},
    {"v_xad_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = xad_u32},
    {"v_lshl_add_u64", {U64, U64, U32, U64}, hrr_isa_run_vector, .lanes = lshl_add_u64},

    {"v_mul_lo_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = mul_lo_u32},
    {"v_mul_hi_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = mul_hi_u32},
    {"v_mul_hi_i32", {I32, I32, I32}, hrr_isa_run_vector, .lanes = mul_hi_i32},
    {"v_mul_i32_i24", {I32, I32, I32}, hrr_isa_run_vector,
     .lanes = mad_i32_i24, .saturating = mad_i24_clamp},
    {"v_mul_hi_i32_i24", {I32, I32, I32}, hrr_isa_run_vector, .lanes = mul_hi_i32_i24},
    {"v_mul_u32_u24", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = mad_u32_u24, .saturating = mad_u24_clamp},
    {"v_mul_hi_u32_u24", {U32, U32, U32}, hrr_isa_run_vector, .lanes = mul_hi_u32_u24},
    {"v_mad_i32_i24", {I32, I32, I32, I32}, hrr_isa_run_vector,
     .lanes = mad_i32_i24, .saturating = mad_i24_clamp},
    {"v_mad_u32_u24", {U32, U32, U32, U32}, hrr_isa_run_vector,
     .lanes = mad_u32_u24, .saturating = mad_u24_clamp},
    {"v_mad_u64_u32", {U64, U32, U32, U64}, hrr_isa_run_vector,
     .lanes = mad_u64_u32, .variant = 1, .condition = mad_u64_carries},
    {"v_mad_i64_i32", {I64, I32, I32, I64}, hrr_isa_run_vector,
     .lanes = mad_i64_i32, .variant = 1, .condition = mad_i64_carries},
    {"v_mad_u32_u16", {U32, U16, U16, U32}, hrr_isa_run_vector, .lanes = mad_u32_u16},
    {"v_mad_i32_i16", {I32, U16, U16, I32}, hrr_isa_run_vector, .lanes = mad_i32_i16},

    {"v_sad_u8", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = sad_u8},
    {"v_sad_hi_u8", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = sad_hi_u8},
    {"v_sad_u16", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = sad_u16},
    {"v_sad_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = sad_u32},
    {"v_msad_u8", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = msad_u8},
    {"v_lerp_u8", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = lerp_u8},

    {"v_add_u16", {U16, U16, U16}, hrr_isa_run_vector,
     .lanes = add_u16, .saturating = add_u16_clamp},
    {"v_sub_u16", {U16, U16, U16}, hrr_isa_run_vector,
     .lanes = sub_u16, .saturating = sub_u16_clamp},
    {"v_subrev_u16", {U16, U16, U16}, hrr_isa_run_vector,
     .lanes = subrev_u16, .saturating = subrev_u16_clamp},
    {"v_mul_lo_u16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = mad_u16},
    {"v_add_i16", {U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = add_u16, .saturating = add_i16_clamp},
    {"v_sub_i16", {U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = sub_u16, .saturating = sub_i16_clamp},
    {"v_mad_legacy_u16", {U16, U16, U16, U16}, hrr_isa_run_vector,
     .lanes = mad_u16, .saturating = mad_u16_clamp},
    {"v_mad_legacy_i16", {U16, U16, U16, U16}, hrr_isa_run_vector,
     .lanes = mad_u16, .saturating = mad_i16_clamp},
    {"v_mad_u16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = mad_u16, .saturating = mad_u16_clamp},
    {"v_mad_i16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = mad_u16, .saturating = mad_i16_clamp},

    {"v_pk_mad_i16", {U16X2, U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = mad_u16, .saturating = mad_i16_clamp},
    {"v_pk_mul_lo_u16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = mad_u16},
    {"v_pk_add_i16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = add_u16, .saturating = add_i16_clamp},
    {"v_pk_sub_i16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = sub_u16, .saturating = sub_i16_clamp},
    {"v_pk_mad_u16", {U16X2, U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = mad_u16, .saturating = mad_u16_clamp},
    {"v_pk_add_u16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = add_u16, .saturating = add_u16_clamp},
    {"v_pk_sub_u16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed,
     .lanes = sub_u16, .saturating = sub_u16_clamp},
    {0},
};
/* clang-format on */
