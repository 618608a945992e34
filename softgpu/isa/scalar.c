/* Scalar arithmetic, logic and comparisons. */
#include "softgpu/isa/bit_math.h"
#include "softgpu/isa/wave.h"

#include <stdlib.h>

/* Defines a scalar function of a, b and scc. Its result is cut to the destination's size. */
#define SCALAR(name, expression)                                                                   \
    static uint64_t name(uint64_t a, uint64_t b, bool scc)                                         \
    {                                                                                              \
        (void)a, (void)b, (void)scc;                                                               \
        return (uint64_t)(expression);                                                             \
    }

static uint64_t read_extended(const struct hrr_isa_wave *wave, const struct hrr_isa_operand *source)
{
    uint64_t value = hrr_isa_read_scalar(wave, source);

    return source->type == I32 ? (uint64_t)(int32_t)value : value;
}

static void run_scalar(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    uint64_t a = read_extended(wave, &instruction->sources[0]);
    uint64_t b = read_extended(wave, &instruction->sources[1]);
    uint64_t result = meaning->scalar ? meaning->scalar(a, b, wave->scc) : 0;

    if (meaning->scc)
        wave->scc = meaning->scc(a, b, wave->scc);
    else if (meaning->flags & SCC_NONZERO)
        wave->scc = instruction->destination.words == 1 ? (uint32_t)result != 0 : result != 0;
    hrr_isa_write_scalar(wave, &instruction->destination, result);
}

enum {
    SAVES_OLD_EXEC,
    SAVES_NEW_EXEC,
};

/* The 32-bit forms change only the low half of EXEC. */
static void run_on_exec(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    const struct hrr_isa_operand exec = {
        .kind = HRR_ISA_SGPR, .index = HRR_ISA_EXEC, .words = instruction->destination.words};
    uint64_t old = hrr_isa_read_scalar(wave, &exec);
    uint64_t new =
        meaning->scalar(hrr_isa_read_scalar(wave, &instruction->sources[0]), old, false) &
        hrr_isa_low_bits(32U * exec.words);

    hrr_isa_write_scalar(wave, &instruction->destination,
                         meaning->variant == SAVES_OLD_EXEC ? old : new);
    hrr_isa_write_scalar(wave, &exec, new);
    wave->scc = new != 0;
}

/* `field` has the offset in its low bits, and the width in bits 16 to 22. */
static uint64_t extract(uint64_t value, uint64_t field, unsigned size, bool is_signed)
{
    unsigned width = hrr_isa_bits((uint32_t)field, 22, 16);

    if (!is_signed || width == 0)
        return value >> field % size & hrr_isa_low_bits(width);
    value = (uint64_t)((int64_t)value >> field % size);
    return width < 64 ? (uint64_t)hrr_isa_sign_extend(value, width) : value;
}

/* Each group of `from` bits becomes `to` bits, which are all set if any of the group's is. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;

    for (unsigned group = 0; group * from < 64 && group * to < 64; group++) {
        if (value >> (group * from) & hrr_isa_low_bits(from))
            result |= hrr_isa_low_bits(to) << (group * to);
    }
    return result;
}

static bool overflows(uint64_t value)
{
    return (int64_t)value != (int32_t)value;
}

SCALAR(first, a)
SCALAR(second, b)
SCALAR(choose, scc ? a : b)
SCALAR(choose_second, scc ? b : a)

SCALAR(add, a + b)
SCALAR(add_overflows, overflows(a + b))
SCALAR(addc, a + b + scc)
SCALAR(sub, a - b)
SCALAR(sub_overflows, overflows(a - b))
SCALAR(subb, a - b - scc)
SCALAR(subb_borrows, a < b + scc)
SCALAR(mul, (a * b))
SCALAR(mul_high, (a * b) >> 32)
SCALAR(absolute, llabs((int32_t)a))
SCALAR(absolute_difference, llabs((int32_t)(a - b)))
SCALAR(lshl1_add, (a << 1) + b)
SCALAR(lshl2_add, (a << 2) + b)
SCALAR(lshl3_add, (a << 3) + b)
SCALAR(lshl4_add, (a << 4) + b)
SCALAR(lshl1_add_carries, lshl1_add(a, b, scc) >> 32)
SCALAR(lshl2_add_carries, lshl2_add(a, b, scc) >> 32)
SCALAR(lshl3_add_carries, lshl3_add(a, b, scc) >> 32)
SCALAR(lshl4_add_carries, lshl4_add(a, b, scc) >> 32)

/* Extended to 64 bits, signed and unsigned words both compare as signed. */
SCALAR(equal, a == b)
SCALAR(unequal, a != b)
SCALAR(greater, (int64_t)a > (int64_t)b)
SCALAR(at_least, (int64_t)a >= (int64_t)b)
SCALAR(less, (int64_t)a < (int64_t)b)
SCALAR(at_most, (int64_t)a <= (int64_t)b)
SCALAR(minimum, less(a, b, scc) ? a : b)
SCALAR(maximum, greater(a, b, scc) ? a : b)

SCALAR(bit_not, ~a)
SCALAR(bit_and, (a & b))
SCALAR(bit_or, a | b)
SCALAR(bit_xor, a ^ b)
SCALAR(andn1, (~a & b))
SCALAR(andn2, (a & ~b))
SCALAR(orn1, ~a | b)
SCALAR(orn2, a | ~b)
SCALAR(nand, ~(a &b))
SCALAR(nor, ~(a | b))
SCALAR(xnor, ~(a ^ b))

SCALAR(lshl_32, a << b % 32)
SCALAR(lshl_64, a << b % 64)
SCALAR(lshr_32, a >> b % 32)
SCALAR(lshr_64, a >> b % 64)
SCALAR(ashr_32, (int64_t)a >> b % 32)
SCALAR(ashr_64, (int64_t)a >> b % 64)
SCALAR(bfm_32, hrr_isa_low_bits(a % 32) << b % 32)
SCALAR(bfm_64, hrr_isa_low_bits(a % 64) << b % 64)
SCALAR(bfe_u32, extract(a, b, 32, false))
SCALAR(bfe_i32, extract(a, b, 32, true))
SCALAR(bfe_u64, extract(a, b, 64, false))
SCALAR(bfe_i64, extract(a, b, 64, true))
SCALAR(pack_ll, (a & 0xffff) | b << 16)
SCALAR(pack_lh, (a & 0xffff) | (b & 0xffff0000))
SCALAR(pack_hl, a >> 16 | b << 16)
SCALAR(pack_hh, a >> 16 | (b & 0xffff0000))
SCALAR(sext_8, hrr_isa_sign_extend(a, 8))
SCALAR(sext_16, hrr_isa_sign_extend(a, 16))

SCALAR(whole_quads, regroup(a, 4, 4))
SCALAR(quad_mask, regroup(a, 4, 1))
SCALAR(replicate, regroup(a, 1, 2))
SCALAR(reverse_32, hrr_isa_reverse_bits(a, 32))
SCALAR(reverse_64, hrr_isa_reverse_bits(a, 64))
SCALAR(count_ones, __builtin_popcountll(a))
SCALAR(count_zeros_32, 32 - __builtin_popcountll(a))
SCALAR(count_zeros_64, 64 - __builtin_popcountll(a))
SCALAR(lowest_one, hrr_isa_lowest_one(a))
SCALAR(lowest_zero_32, hrr_isa_lowest_one(a ^ UINT32_MAX))
SCALAR(lowest_zero_64, hrr_isa_lowest_one(~a))
SCALAR(highest_one_32, hrr_isa_highest_one(a, 32))
SCALAR(highest_one_64, hrr_isa_highest_one(a, 64))
SCALAR(unlike_sign_32, hrr_isa_highest_unlike_sign((int64_t)a, 32))
SCALAR(unlike_sign_64, hrr_isa_highest_unlike_sign((int64_t)a, 64))
SCALAR(clear_bit_32, (b & ~(UINT64_C(1) << a % 32)))
SCALAR(clear_bit_64, (b & ~(UINT64_C(1) << a % 64)))
SCALAR(set_bit_32, b | UINT64_C(1) << a % 32)
SCALAR(set_bit_64, b | UINT64_C(1) << a % 64)
SCALAR(is_clear_32, !hrr_isa_bit(a, b % 32))
SCALAR(is_clear_64, !hrr_isa_bit(a, b % 64))
SCALAR(is_set_32, hrr_isa_bit(a, b % 32))
SCALAR(is_set_64, hrr_isa_bit(a, b % 64))

static inline uint32_t read_word(const struct hrr_isa_wave *wave,
                                 const struct hrr_isa_operand *source)
{
    if (__builtin_expect(source->kind == HRR_ISA_STATUS_BIT, false))
        return (uint32_t)hrr_isa_read_scalar(wave, source);
    return hrr_isa_read_word(wave, source);
}

/*
 * An operation on words costs far less than run_scalar's choices, so each common one has a handler.
 * `new_scc` is an expression of a, b, scc and the result.
 */
#define WORD_HANDLER(name, function, new_scc)                                                      \
    static void name(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)     \
    {                                                                                              \
        uint32_t a = read_word(wave, &instruction->sources[0]);                                    \
        uint32_t b = read_word(wave, &instruction->sources[1]);                                    \
        bool scc = wave->scc;                                                                      \
        uint32_t result = (uint32_t)function(a, b, scc);                                           \
                                                                                                   \
        wave->sgprs[instruction->destination.index] = result;                                      \
        wave->scc = (new_scc);                                                                     \
    }

WORD_HANDLER(run_and, bit_and, result != 0)
WORD_HANDLER(run_or, bit_or, result != 0)
WORD_HANDLER(run_xor, bit_xor, result != 0)
WORD_HANDLER(run_lshl, lshl_32, result != 0)
WORD_HANDLER(run_lshr, lshr_32, result != 0)
WORD_HANDLER(run_move, first, scc)
WORD_HANDLER(run_choose, choose, scc)
WORD_HANDLER(run_mul, mul, scc)
WORD_HANDLER(run_mul_high, mul_high, scc)
WORD_HANDLER(run_add, add, result < a)
WORD_HANDLER(run_addc, addc, addc(a, b, scc) >> 32)
WORD_HANDLER(run_add_signed, add, (int64_t)(int32_t)a + (int32_t)b != (int32_t)result)

/* clang-format off */
#define ON_EXEC(name, saved, function)                                                             \
    {name "_b32", {U32, U32}, run_on_exec, .variant = (saved), .scalar = (function)},              \
    {name "_b64", {U64, U64}, run_on_exec, .variant = (saved), .scalar = (function)}

const struct hrr_isa_meaning hrr_isa_scalar_meanings[] = {
    {"s_add_u32", {U32, U32, U32}, run_add},
    {"s_sub_u32", {U32, U32, U32}, run_scalar, .scalar = sub, .scc = less},
    {"s_add_i32", {I32, I32, I32}, run_add_signed},
    {"s_sub_i32", {I32, I32, I32}, run_scalar, .scalar = sub, .scc = sub_overflows},
    {"s_addc_u32", {U32, U32, U32}, run_addc},
    {"s_subb_u32", {U32, U32, U32}, run_scalar, .scalar = subb, .scc = subb_borrows},
    {"s_add_nc_u64", {U64, U64, U64}, run_scalar, .scalar = add},
    {"s_sub_nc_u64", {U64, U64, U64}, run_scalar, .scalar = sub},
    {"s_mul_u64", {U64, U64, U64}, run_scalar, .scalar = mul},
    {"s_min_i32", {I32, I32, I32}, run_scalar, .scalar = minimum, .scc = less},
    {"s_min_u32", {U32, U32, U32}, run_scalar, .scalar = minimum, .scc = less},
    {"s_max_i32", {I32, I32, I32}, run_scalar, .scalar = maximum, .scc = at_least},
    {"s_max_u32", {U32, U32, U32}, run_scalar, .scalar = maximum, .scc = at_least},
    {"s_cselect_b32", {U32, U32, U32}, run_choose},
    {"s_cselect_b64", {U64, U64, U64}, run_scalar, .scalar = choose},
    {"s_and_b32", {U32, U32, U32}, run_and},
    {"s_and_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_and},
    {"s_or_b32", {U32, U32, U32}, run_or},
    {"s_or_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_or},
    {"s_xor_b32", {U32, U32, U32}, run_xor},
    {"s_xor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_xor},
    {"s_andn2_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = andn2},
    {"s_andn2_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = andn2},
    {"s_orn2_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = orn2},
    {"s_orn2_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = orn2},
    {"s_nand_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = nand},
    {"s_nand_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = nand},
    {"s_nor_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = nor},
    {"s_nor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = nor},
    {"s_xnor_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = xnor},
    {"s_xnor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = xnor},
    {"s_lshl_b32", {U32, U32, U32}, run_lshl},
    {"s_lshl_b64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = lshl_64},
    {"s_lshr_b32", {U32, U32, U32}, run_lshr},
    {"s_lshr_b64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = lshr_64},
    {"s_ashr_i32", {I32, I32, U32}, run_scalar, SCC_NONZERO, .scalar = ashr_32},
    {"s_ashr_i64", {I64, I64, U32}, run_scalar, SCC_NONZERO, .scalar = ashr_64},
    {"s_bfm_b32", {U32, U32, U32}, run_scalar, .scalar = bfm_32},
    {"s_bfm_b64", {U64, U32, U32}, run_scalar, .scalar = bfm_64},
    {"s_mul_i32", {I32, I32, I32}, run_mul},
    {"s_bfe_u32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_u32},
    {"s_bfe_i32", {I32, I32, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_i32},
    {"s_bfe_u64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_u64},
    {"s_bfe_i64", {I64, I64, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_i64},
    {"s_absdiff_i32", {I32, I32, I32}, run_scalar, SCC_NONZERO, .scalar = absolute_difference},
    {"s_mul_hi_u32", {U32, U32, U32}, run_mul_high},
    {"s_mul_hi_i32", {I32, I32, I32}, run_scalar, .scalar = mul_high},
    {"s_lshl1_add_u32", {U32, U32, U32}, run_scalar, .scalar = lshl1_add, .scc = lshl1_add_carries},
    {"s_lshl2_add_u32", {U32, U32, U32}, run_scalar, .scalar = lshl2_add, .scc = lshl2_add_carries},
    {"s_lshl3_add_u32", {U32, U32, U32}, run_scalar, .scalar = lshl3_add, .scc = lshl3_add_carries},
    {"s_lshl4_add_u32", {U32, U32, U32}, run_scalar, .scalar = lshl4_add, .scc = lshl4_add_carries},
    {"s_pack_ll_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_ll},
    {"s_pack_lh_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_lh},
    {"s_pack_hl_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_hl},
    {"s_pack_hh_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_hh},

    {"s_movk_i32", {I32, NONE, I32}, run_scalar, .scalar = second},
    {"s_cmovk_i32", {I32, I32, I32}, run_scalar, .scalar = choose_second},
    {"s_cmpk_eq_i32", {NONE, I32, I32}, run_scalar, .scc = equal},
    {"s_cmpk_lg_i32", {NONE, I32, I32}, run_scalar, .scc = unequal},
    {"s_cmpk_gt_i32", {NONE, I32, I32}, run_scalar, .scc = greater},
    {"s_cmpk_ge_i32", {NONE, I32, I32}, run_scalar, .scc = at_least},
    {"s_cmpk_lt_i32", {NONE, I32, I32}, run_scalar, .scc = less},
    {"s_cmpk_le_i32", {NONE, I32, I32}, run_scalar, .scc = at_most},
    {"s_cmpk_eq_u32", {NONE, U32, U32}, run_scalar, .scc = equal},
    {"s_cmpk_lg_u32", {NONE, U32, U32}, run_scalar, .scc = unequal},
    {"s_cmpk_gt_u32", {NONE, U32, U32}, run_scalar, .scc = greater},
    {"s_cmpk_ge_u32", {NONE, U32, U32}, run_scalar, .scc = at_least},
    {"s_cmpk_lt_u32", {NONE, U32, U32}, run_scalar, .scc = less},
    {"s_cmpk_le_u32", {NONE, U32, U32}, run_scalar, .scc = at_most},
    {"s_addk_i32", {I32, I32, I32}, run_scalar, .scalar = add, .scc = add_overflows},
    {"s_mulk_i32", {I32, I32, I32}, run_scalar, .scalar = mul},

    {"s_mov_b32", {U32, U32}, run_move},
    {"s_mov_b64", {U64, U64}, run_scalar, .scalar = first},
    {"s_cmov_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = choose},
    {"s_cmov_b64", {U64, U64, U64}, run_scalar, ACCUMULATES, .scalar = choose},
    {"s_not_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = bit_not},
    {"s_not_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_not},
    {"s_wqm_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = whole_quads},
    {"s_wqm_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = whole_quads},
    {"s_brev_b32", {U32, U32}, run_scalar, .scalar = reverse_32},
    {"s_brev_b64", {U64, U64}, run_scalar, .scalar = reverse_64},
    {"s_bcnt0_i32_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = count_zeros_32},
    {"s_bcnt0_i32_b64", {U32, U64}, run_scalar, SCC_NONZERO, .scalar = count_zeros_64},
    {"s_bcnt1_i32_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = count_ones},
    {"s_bcnt1_i32_b64", {U32, U64}, run_scalar, SCC_NONZERO, .scalar = count_ones},
    {"s_ff0_i32_b32", {U32, U32}, run_scalar, .scalar = lowest_zero_32},
    {"s_ff0_i32_b64", {U32, U64}, run_scalar, .scalar = lowest_zero_64},
    {"s_ff1_i32_b32", {U32, U32}, run_scalar, .scalar = lowest_one},
    {"s_ff1_i32_b64", {U32, U64}, run_scalar, .scalar = lowest_one},
    {"s_flbit_i32_b32", {U32, U32}, run_scalar, .scalar = highest_one_32},
    {"s_flbit_i32_b64", {U32, U64}, run_scalar, .scalar = highest_one_64},
    {"s_flbit_i32", {U32, I32}, run_scalar, .scalar = unlike_sign_32},
    {"s_flbit_i32_i64", {U32, I64}, run_scalar, .scalar = unlike_sign_64},
    {"s_sext_i32_i8", {U32, U32}, run_scalar, .scalar = sext_8},
    {"s_sext_i32_i16", {U32, U32}, run_scalar, .scalar = sext_16},
    {"s_bitset0_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = clear_bit_32},
    {"s_bitset0_b64", {U64, U32, U64}, run_scalar, ACCUMULATES, .scalar = clear_bit_64},
    {"s_bitset1_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = set_bit_32},
    {"s_bitset1_b64", {U64, U32, U64}, run_scalar, ACCUMULATES, .scalar = set_bit_64},
    ON_EXEC("s_and_saveexec", SAVES_OLD_EXEC, bit_and),
    ON_EXEC("s_or_saveexec", SAVES_OLD_EXEC, bit_or),
    ON_EXEC("s_xor_saveexec", SAVES_OLD_EXEC, bit_xor),
    ON_EXEC("s_andn2_saveexec", SAVES_OLD_EXEC, andn2),
    ON_EXEC("s_orn2_saveexec", SAVES_OLD_EXEC, orn2),
    ON_EXEC("s_nand_saveexec", SAVES_OLD_EXEC, nand),
    ON_EXEC("s_nor_saveexec", SAVES_OLD_EXEC, nor),
    ON_EXEC("s_xnor_saveexec", SAVES_OLD_EXEC, xnor),
    ON_EXEC("s_andn1_saveexec", SAVES_OLD_EXEC, andn1),
    ON_EXEC("s_orn1_saveexec", SAVES_OLD_EXEC, orn1),
    ON_EXEC("s_andn1_wrexec", SAVES_NEW_EXEC, andn1),
    ON_EXEC("s_andn2_wrexec", SAVES_NEW_EXEC, andn2),
    {"s_quadmask_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = quad_mask},
    {"s_quadmask_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = quad_mask},
    {"s_abs_i32", {I32, I32}, run_scalar, SCC_NONZERO, .scalar = absolute},
    {"s_bitreplicate_b64_b32", {U64, U32}, run_scalar, .scalar = replicate},

    {"s_cmp_eq_i32", {NONE, I32, I32}, run_scalar, .scc = equal},
    {"s_cmp_lg_i32", {NONE, I32, I32}, run_scalar, .scc = unequal},
    {"s_cmp_gt_i32", {NONE, I32, I32}, run_scalar, .scc = greater},
    {"s_cmp_ge_i32", {NONE, I32, I32}, run_scalar, .scc = at_least},
    {"s_cmp_lt_i32", {NONE, I32, I32}, run_scalar, .scc = less},
    {"s_cmp_le_i32", {NONE, I32, I32}, run_scalar, .scc = at_most},
    {"s_cmp_eq_u32", {NONE, U32, U32}, run_scalar, .scc = equal},
    {"s_cmp_lg_u32", {NONE, U32, U32}, run_scalar, .scc = unequal},
    {"s_cmp_gt_u32", {NONE, U32, U32}, run_scalar, .scc = greater},
    {"s_cmp_ge_u32", {NONE, U32, U32}, run_scalar, .scc = at_least},
    {"s_cmp_lt_u32", {NONE, U32, U32}, run_scalar, .scc = less},
    {"s_cmp_le_u32", {NONE, U32, U32}, run_scalar, .scc = at_most},
    {"s_bitcmp0_b32", {NONE, U32, U32}, run_scalar, .scc = is_clear_32},
    {"s_bitcmp1_b32", {NONE, U32, U32}, run_scalar, .scc = is_set_32},
    {"s_bitcmp0_b64", {NONE, U64, U32}, run_scalar, .scc = is_clear_64},
    {"s_bitcmp1_b64", {NONE, U64, U32}, run_scalar, .scc = is_set_64},
    {"s_cmp_eq_u64", {NONE, U64, U64}, run_scalar, .scc = equal},
    {"s_cmp_lg_u64", {NONE, U64, U64}, run_scalar, .scc = unequal},

    {0},
};
/* clang-format on */
