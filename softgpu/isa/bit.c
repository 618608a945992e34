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
HRR_ISA_INLINE u32 permuted_byte(u32 high, u32 low, u32 selectors, unsigned position)
{
    u32 selector = selectors >> position & 0xff;
    u32 byte = (selector & 4 ? high : low) >> selector % 4 * 8 & 0xff;
    u32 sign = -((selector & 2 ? high : low) >> (selector % 2 * 16 + 15) & 1) & 0xff;
    u32 constant = selector == 12 ? 0 : 0xff;

    return (selector < 8 ? byte : selector < 12 ? sign : constant) << position;
}

HRR_ISA_INLINE u32 permute_bytes(u32 high, u32 low, u32 selectors)
{
    return permuted_byte(high, low, selectors, 0) | permuted_byte(high, low, selectors, 8) |
           permuted_byte(high, low, selectors, 16) | permuted_byte(high, low, selectors, 24);
}

/* Each bit of the result is the bit of `table` that the three sources' bits number. */
HRR_ISA_INLINE u32 look_up_bits(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;

#pragma GCC unroll 8
    for (unsigned row = 0; row < 8; row++)
        result |=
            -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static u32 ones_below_lane(u64 mask, size_t lane)
{
    return (u32)__builtin_popcountll(mask & hrr_isa_low_bits(lane));
}

/* Nearly every address takes this shift. It vectorises better as two words. */
HRR_ISA_WIDE static void lshlrev_b64(const struct hrr_isa_wave *wave, u32 *result,
                                     const u32 *counts, const u32 *values, const u32 *c,
                                     const u32 *d)
{
    (void)c, (void)d;
    FOR_EACH_LANE (lane, wave->size) {
        u32 count = counts[lane] % 32;
        u32 within_word = (counts[lane] >> 5 & 1) - 1;
        u32 low = values[lane] << count;
        u32 high = values[HRR_ISA_LANES + lane] << count | values[lane] >> 1 >> (31 - count);

        result[lane] = low & within_word;
        result[HRR_ISA_LANES + lane] = (high & within_word) | (low & ~within_word);
    }
}

LANEWISE(mov_b32, u32, u32, a)
LANEWISE(mov_b64, u64, u64, a)
LANEWISE(cndmask_b32, u32, u32, c ? b : a)

LANEWISE(not_b32, u32, u32, ~a)
LANEWISE(and_b32, u32, u32, (a & b))
LANEWISE(or_b32, u32, u32, a | b)
LANEWISE(xor_b32, u32, u32, a ^ b)
LANEWISE(xnor_b32, u32, u32, ~(a ^ b))
LANEWISE(or3_b32, u32, u32, a | b | c)
LANEWISE(xor3_b32, u32, u32, a ^ b ^ c)
LANEWISE(bitop3_b32, u32, u32, look_up_bits(a, b, c, d))
LANEWISE(prng_b32, u32, u32, a << 1 ^ (a >> 31 ? 197 : 0))
LANEWISE(and_or_b32, u32, u32, (a & b) | c)
LANEWISE(lshl_or_b32, u32, u32, a << b % 32 | c)

LANEWISE(lshlrev_b16, u16, u16, (u32)b << a % 16)
LANEWISE(lshrrev_b16, u16, u16, b >> a % 16)
LANEWISE(ashrrev_i16, i16, i16, b >> (a & 15))
LANEWISE(lshlrev_b32, u32, u32, b << a % 32)
LANEWISE(lshrrev_b32, u32, u32, b >> a % 32)
LANEWISE(ashrrev_i32, i32, i32, b >> (a & 31))

LANE_FUNCTION(lshrrev_b64, u64, u32, u64, u32, b >> (u64)a % 64)
LANE_FUNCTION(ashrrev_i64, i64, u32, i64, u32, b >> (u64)a % 64)

LANEWISE(bfe_u32, u32, u32, (a >> b % 32) & low_bits(c))
LANEWISE(bfe_i32, i32, u32, signed_field((i32)a, b, c))
LANEWISE(bfi_b32, u32, u32, (a & b) | (~a & c))
LANEWISE(bfm_b32, u32, u32, low_bits(a) << b % 32)
LANEWISE(alignbit_b32, u32, u32, a << 1 << (31 - c % 32) | b >> c % 32)
LANEWISE(alignbyte_b32, u32, u32, a << 1 << (31 - c % 4 * 8) | b >> c % 4 * 8)
LANEWISE(perm_b32, u32, u32, permute_bytes(a, b, c))
LANEWISE(pack_b32_f16, u32, u16, (u32)b << 16 | a)

LANEWISE(bfrev_b32, u32, u32, hrr_isa_reverse_bits(a, 32))
LANEWISE(ffbh_u32, u32, u32, hrr_isa_highest_one(a, 32))
LANEWISE(ffbh_i32, u32, i32, hrr_isa_highest_unlike_sign(a, 32))
LANEWISE(ffbl_b32, u32, u32, hrr_isa_lowest_one(a))
LANEWISE(bcnt_u32_b32, u32, u32, (u32)__builtin_popcount(a) + b)
LANEWISE(mbcnt_lo_u32_b32, u32, u32, ones_below_lane(a, lane) + b)
LANEWISE(mbcnt_hi_u32_b32, u32, u32, ones_below_lane((u64)a << 32, lane) + b)

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_bit_meanings[] = {
    {"v_mov_b32", {U32, U32}, hrr_isa_run_vector, COPIES, .lanes = mov_b32},
    {"v_mov_b64", {U64, U64}, hrr_isa_run_vector, .lanes = mov_b64},
    {"v_cndmask_b32", {U32, U32, U32, MASK}, hrr_isa_run_vector, ANY_TYPE, .lanes = cndmask_b32},
    {"v_accvgpr_read_b32", {U32, U32}, hrr_isa_run_vector, FROM_ACCUMULATOR, .lanes = mov_b32},
    {"v_accvgpr_write_b32", {U32, U32}, hrr_isa_run_vector, TO_ACCUMULATOR, .lanes = mov_b32},
    {"v_accvgpr_mov_b32", {U32, U32}, hrr_isa_run_vector, FROM_ACCUMULATOR | TO_ACCUMULATOR,
     .lanes = mov_b32},

    {"v_not_b32", {U32, U32}, hrr_isa_run_vector, .lanes = not_b32},
    {"v_and_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = and_b32},
    {"v_or_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = or_b32},
    {"v_xor_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = xor_b32},
    {"v_xnor_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = xnor_b32},
    {"v_or3_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = or3_b32},
    {"v_xor3_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = xor3_b32},
    {"v_bitop3_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, TRUTH_TABLE, .lanes = bitop3_b32},
    {"v_prng_b32", {U32, U32}, hrr_isa_run_vector, .lanes = prng_b32},
    {"v_and_or_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = and_or_b32},
    {"v_lshl_or_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = lshl_or_b32},

    /* The half that they keep makes these 16 bits wide. */
    {"v_mov_b16", {U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = mov_b32},
    {"v_cndmask_b16", {U16, U16, U16, MASK}, hrr_isa_run_vector, KEEPS_HALF | ANY_TYPE,
     .lanes = cndmask_b32},
    {"v_not_b16", {U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = not_b32},
    {"v_and_b16", {U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = and_b32},
    {"v_or_b16", {U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = or_b32},
    {"v_xor_b16", {U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = xor_b32},
    {"v_bitop3_b16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF | TRUTH_TABLE,
     .lanes = bitop3_b32},

    {"v_lshlrev_b16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = lshlrev_b16},
    {"v_lshrrev_b16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = lshrrev_b16},
    {"v_ashrrev_i16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = ashrrev_i16},
    {"v_lshlrev_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = lshlrev_b32},
    {"v_lshrrev_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = lshrrev_b32},
    {"v_ashrrev_i32", {I32, U32, I32}, hrr_isa_run_vector, .lanes = ashrrev_i32},
    {"v_lshlrev_b64", {U64, U32, U64}, hrr_isa_run_vector, .lanes = lshlrev_b64},
    {"v_lshrrev_b64", {U64, U32, U64}, hrr_isa_run_vector, .lanes = lshrrev_b64},
    {"v_ashrrev_i64", {I64, U32, I64}, hrr_isa_run_vector, .lanes = ashrrev_i64},
    {"v_pk_lshlrev_b16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = lshlrev_b16},
    {"v_pk_lshrrev_b16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = lshrrev_b16},
    {"v_pk_ashrrev_i16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = ashrrev_i16},

    {"v_bfe_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = bfe_u32},
    {"v_bfe_i32", {I32, I32, U32, U32}, hrr_isa_run_vector, .lanes = bfe_i32},
    {"v_bfi_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = bfi_b32},
    {"v_bfm_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = bfm_b32},
    {"v_alignbit_b32", {U32, U32, U32, U16}, hrr_isa_run_vector, .lanes = alignbit_b32},
    {"v_alignbyte_b32", {U32, U32, U32, U16}, hrr_isa_run_vector, .lanes = alignbyte_b32},
    {"v_perm_b32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = perm_b32},
    {"v_pack_b32_f16", {U32, F16, F16}, hrr_isa_run_vector, .lanes = pack_b32_f16},

    {"v_bfrev_b32", {U32, U32}, hrr_isa_run_vector, .lanes = bfrev_b32},
    {"v_ffbh_u32", {U32, U32}, hrr_isa_run_vector, .lanes = ffbh_u32},
    {"v_ffbl_b32", {U32, U32}, hrr_isa_run_vector, .lanes = ffbl_b32},
    {"v_ffbh_i32", {U32, I32}, hrr_isa_run_vector, .lanes = ffbh_i32},
    {"v_bcnt_u32_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = bcnt_u32_b32},
    {"v_mbcnt_lo_u32_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = mbcnt_lo_u32_b32},
    {"v_mbcnt_hi_u32_b32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = mbcnt_hi_u32_b32},
    {0},
};
/* clang-format on */
