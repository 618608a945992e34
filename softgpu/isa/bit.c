/* Vector moves, logic, shifts and bit fields. */
#include "softgpu/isa/bit_math.h"
#include "softgpu/isa/vector.h"

HRR_ISA_INLINE u32 low_bits(u32 count)
{
    return (1U << count % 32) - 1;
}

HRR_ISA_INLINE i32 signed_field(i32 value, u32 offset, u32 width)
{
    u32 spare_bits = (32 - width) % 32;

    return width % 32 ? (i32)((u32)(value >> offset % 32) << spare_bits) >> spare_bits : 0;
}

/* Selectors 0 to 7 name a byte, 8 to 11 the sign of a half, 12 is zero, and the rest are ones. */
static u32 permute_bytes(u64 bytes, u32 selectors)
{
    u32 result = 0;

    for (unsigned low = 0; low < 32; low += 8) {
        u32 selector = selectors >> low & 0xff;
        u32 byte = selector == 12 ? 0 : 0xff;

        if (selector < 8)
            byte = bytes >> (8 * selector) & 0xff;
        else if (selector < 12 && !hrr_isa_bit(bytes, 16 * (selector - 8) + 15))
            byte = 0;
        result |= byte << low;
    }
    return result;
}

static u32 ones_below_lane(u64 mask, size_t lane)
{
    return (u32)__builtin_popcountll(mask & hrr_isa_low_bits(lane));
}

/* Nearly every address takes this shift. It vectorises better as two words. */
HRR_ISA_WIDE static void lshlrev_b64(u32 *result, const u32 *const sources[4])
{
    const u32 *counts = sources[0];
    const u32 *values = sources[1];

    FOR_EACH_LANE (lane) {
        u32 count = counts[lane] % 32;
        u32 within_word = (counts[lane] >> 5 & 1) - 1;
        u32 low = values[lane] << count;
        u32 high = values[HRR_ISA_LANES + lane] << count | values[lane] >> 1 >> (31 - count);

        result[lane] = low & within_word;
        result[HRR_ISA_LANES + lane] = (high & within_word) | (low & ~within_word);
    }
}

WIDE_LANEWISE(mov_b32, u32, u32, a)
WIDE_LANEWISE(mov_b64, u64, u64, a)
WIDE_LANEWISE(cndmask_b32, u32, u32, c ? b : a)

WIDE_LANEWISE(not_b32, u32, u32, ~a)
WIDE_LANEWISE(and_b32, u32, u32, (a & b))
WIDE_LANEWISE(or_b32, u32, u32, a | b)
WIDE_LANEWISE(xor_b32, u32, u32, a ^ b)
WIDE_LANEWISE(xnor_b32, u32, u32, ~(a ^ b))
WIDE_LANEWISE(or3_b32, u32, u32, a | b | c)
WIDE_LANEWISE(and_or_b32, u32, u32, (a & b) | c)
WIDE_LANEWISE(lshl_or_b32, u32, u32, a << b % 32 | c)

LANEWISE(lshlrev_b16, u16, u16, (u32)b << a % 16)
LANEWISE(lshrrev_b16, u16, u16, b >> a % 16)
LANEWISE(ashrrev_i16, i16, i16, b >> (a & 15))
WIDE_LANEWISE(lshlrev_b32, u32, u32, b << a % 32)
WIDE_LANEWISE(lshrrev_b32, u32, u32, b >> a % 32)
WIDE_LANEWISE(ashrrev_i32, i32, i32, b >> (a & 31))

WIDE_LANE_FUNCTION(lshrrev_b64, u64, u32, u64, u32, b >> (u64)a % 64)
WIDE_LANE_FUNCTION(ashrrev_i64, i64, u32, i64, u32, b >> (u64)a % 64)

WIDE_LANEWISE(bfe_u32, u32, u32, (a >> b % 32) & low_bits(c))
WIDE_LANEWISE(bfe_i32, i32, u32, signed_field((i32)a, b, c))
WIDE_LANEWISE(bfi_b32, u32, u32, (a & b) | (~a & c))
LANEWISE(bfm_b32, u32, u32, low_bits(a) << b % 32)
WIDE_LANEWISE(alignbit_b32, u32, u32, a << 1 << (31 - c % 32) | b >> c % 32)
LANEWISE(alignbyte_b32, u32, u32, ((u64)a << 32 | b) >> (c % 4 * 8))
LANEWISE(perm_b32, u32, u32, permute_bytes((u64)a << 32 | b, c))
LANEWISE(pack_b32_f16, u32, u16, (u32)b << 16 | a)

LANEWISE(bfrev_b32, u32, u32, hrr_isa_reverse_bits(a, 32))
LANEWISE(ffbh_u32, u32, u32, hrr_isa_highest_one(a, 32))
LANEWISE(ffbh_i32, u32, i32, hrr_isa_highest_unlike_sign(a, 32))
LANEWISE(ffbl_b32, u32, u32, hrr_isa_lowest_one(a))
WIDE_LANEWISE(bcnt_u32_b32, u32, u32, (u32)__builtin_popcount(a) + b)
WIDE_LANEWISE(mbcnt_lo_u32_b32, u32, u32, ones_below_lane(a, lane) + b)
WIDE_LANEWISE(mbcnt_hi_u32_b32, u32, u32, ones_below_lane((u64)a << 32, lane) + b)

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_bit_opcodes[] = {
    {VOP1 + 1, "v_mov_b32", {U32, U32}, hrr_isa_run_vector, .lanes = mov_b32},
    {VOP1 + 56, "v_mov_b64", {U64, U64}, hrr_isa_run_vector, GFX942_ONLY, .lanes = mov_b64},
    {VOP2 + 0, "v_cndmask_b32", {U32, U32, U32, MASK}, hrr_isa_run_vector, ANY_TYPE,
     .lanes = cndmask_b32},
    {VOP3P + 88, "v_accvgpr_read_b32", {U32, U32}, hrr_isa_run_vector, FROM_ACCUMULATOR,
     .lanes = mov_b32},
    {VOP3P + 89, "v_accvgpr_write_b32", {U32, U32}, hrr_isa_run_vector, TO_ACCUMULATOR,
     .lanes = mov_b32},
    {VOP1 + 82, "v_accvgpr_mov_b32", {U32, U32}, hrr_isa_run_vector,
     FROM_ACCUMULATOR | TO_ACCUMULATOR, .lanes = mov_b32},

    {VOP1 + 43, "v_not_b32", {U32, U32}, hrr_isa_run_vector, .lanes = not_b32},
    {VOP2 + 19, "v_and_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = and_b32},
    {VOP2 + 20, "v_or_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = or_b32},
    {VOP2 + 21, "v_xor_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = xor_b32},
    {VOP2 + 61, "v_xnor_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = xnor_b32},
    {VOP3 + 514, "v_or3_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = or3_b32},
    {VOP3 + 513, "v_and_or_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = and_or_b32},
    {VOP3 + 512, "v_lshl_or_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = lshl_or_b32},

    {VOP2 + 42, "v_lshlrev_b16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = lshlrev_b16},
    {VOP2 + 43, "v_lshrrev_b16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = lshrrev_b16},
    {VOP2 + 44, "v_ashrrev_i16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = ashrrev_i16},
    {VOP2 + 18, "v_lshlrev_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = lshlrev_b32},
    {VOP2 + 16, "v_lshrrev_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = lshrrev_b32},
    {VOP2 + 17, "v_ashrrev_i32", {I32, U32, I32}, hrr_isa_run_vector, .lanes = ashrrev_i32},
    {VOP3 + 655, "v_lshlrev_b64", {U64, U32, U64}, hrr_isa_run_vector, .lanes = lshlrev_b64},
    {VOP3 + 656, "v_lshrrev_b64", {U64, U32, U64}, hrr_isa_run_vector, .lanes = lshrrev_b64},
    {VOP3 + 657, "v_ashrrev_i64", {I64, U32, I64}, hrr_isa_run_vector, .lanes = ashrrev_i64},
    {VOP3P + 4, "v_pk_lshlrev_b16", {U16, U16, U16}, hrr_isa_run_packed, .lanes = lshlrev_b16},
    {VOP3P + 5, "v_pk_lshrrev_b16", {U16, U16, U16}, hrr_isa_run_packed, .lanes = lshrrev_b16},
    {VOP3P + 6, "v_pk_ashrrev_i16", {U16, U16, U16}, hrr_isa_run_packed, .lanes = ashrrev_i16},

    {VOP3 + 456, "v_bfe_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = bfe_u32},
    {VOP3 + 457, "v_bfe_i32", {I32, I32, U32, U32}, hrr_isa_run_vector, .lanes = bfe_i32},
    {VOP3 + 458, "v_bfi_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = bfi_b32},
    {VOP3 + 659, "v_bfm_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = bfm_b32},
    {VOP3 + 462, "v_alignbit_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = alignbit_b32},
    {VOP3 + 463, "v_alignbyte_b32", {U32, U32, U32, U32}, hrr_isa_run_vector,
     .lanes = alignbyte_b32},
    {VOP3 + 493, "v_perm_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = perm_b32},
    {VOP3 + 672, "v_pack_b32_f16", {U32, F16, F16}, hrr_isa_run_vector, .lanes = pack_b32_f16},

    {VOP1 + 44, "v_bfrev_b32", {U32, U32}, hrr_isa_run_vector, .lanes = bfrev_b32},
    {VOP1 + 45, "v_ffbh_u32", {U32, U32}, hrr_isa_run_vector, .lanes = ffbh_u32},
    {VOP1 + 46, "v_ffbl_b32", {U32, U32}, hrr_isa_run_vector, .lanes = ffbl_b32},
    {VOP1 + 47, "v_ffbh_i32", {U32, I32}, hrr_isa_run_vector, .lanes = ffbh_i32},
    {VOP3 + 651, "v_bcnt_u32_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = bcnt_u32_b32},
    {VOP3 + 652, "v_mbcnt_lo_u32_b32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = mbcnt_lo_u32_b32},
    {VOP3 + 653, "v_mbcnt_hi_u32_b32", {U32, U32, U32}, hrr_isa_run_vector,
     .lanes = mbcnt_hi_u32_b32},
    {0},
};
/* clang-format on */
