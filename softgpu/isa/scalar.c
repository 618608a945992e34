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
    const struct hrr_isa_opcode *opcode = instruction->opcode;
    uint64_t a = read_extended(wave, &instruction->sources[0]);
    uint64_t b = read_extended(wave, &instruction->sources[1]);
    uint64_t result = opcode->scalar ? opcode->scalar(a, b, wave->scc) : 0;

    if (opcode->scc)
        wave->scc = opcode->scc(a, b, wave->scc);
    else if (opcode->flags & SCC_NONZERO)
        wave->scc = instruction->destination.words == 1 ? (uint32_t)result != 0 : result != 0;
    hrr_isa_write_scalar(wave, &instruction->destination, result);
}

enum {
    SAVES_OLD_EXEC,
    SAVES_NEW_EXEC,
};

static void run_on_exec(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_opcode *opcode = instruction->opcode;
    uint64_t old = hrr_isa_exec(wave);
    uint64_t new = opcode->scalar(hrr_isa_read_scalar(wave, &instruction->sources[0]), old, false);

    hrr_isa_write_scalar(wave, &instruction->destination,
                         opcode->variant == SAVES_OLD_EXEC ? old : new);
    hrr_isa_set_pair(wave, HRR_ISA_EXEC, new);
    wave->scc = new != 0;
}

enum {
    RELATIVE_SOURCE,
    RELATIVE_DESTINATION,
};

static void move_relative(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_operand source = instruction->sources[0];
    struct hrr_isa_operand destination = instruction->destination;
    struct hrr_isa_operand *moved =
        instruction->opcode->variant == RELATIVE_SOURCE ? &source : &destination;
    uint64_t index = (uint64_t)moved->index + wave->sgprs[HRR_ISA_M0];

    if (moved->kind != HRR_ISA_SGPR || index + moved->words > HRR_ISA_SGPRS) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    moved->index = (uint16_t)index;
    hrr_isa_write_scalar(wave, &destination, hrr_isa_read_scalar(wave, &source));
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
SCALAR(add_carries, (a + b) >> 32)
SCALAR(add_overflows, overflows(a + b))
SCALAR(addc, a + b + scc)
SCALAR(addc_carries, (a + b + scc) >> 32)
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
    if (source->kind == HRR_ISA_SGPR)
        return wave->sgprs[source->index];
    return (uint32_t)hrr_isa_read_scalar(wave, source);
}

/* Logic on words costs far less than run_scalar's choices, so each such opcode has a handler. */
#define WORD_LOGIC(name, function)                                                                 \
    static void name(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)     \
    {                                                                                              \
        uint32_t result = (uint32_t)function(read_word(wave, &instruction->sources[0]),            \
                                             read_word(wave, &instruction->sources[1]), false);    \
                                                                                                   \
        wave->sgprs[instruction->destination.index] = result;                                      \
        wave->scc = result != 0;                                                                   \
    }

WORD_LOGIC(run_and, bit_and)
WORD_LOGIC(run_or, bit_or)
WORD_LOGIC(run_xor, bit_xor)
WORD_LOGIC(run_lshl, lshl_32)
WORD_LOGIC(run_lshr, lshr_32)

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_scalar_opcodes[] = {
    {SOP2 + 0, "s_add_u32", {U32, U32, U32}, run_scalar, .scalar = add, .scc = add_carries},
    {SOP2 + 1, "s_sub_u32", {U32, U32, U32}, run_scalar, .scalar = sub, .scc = less},
    {SOP2 + 2, "s_add_i32", {I32, I32, I32}, run_scalar, .scalar = add, .scc = add_overflows},
    {SOP2 + 3, "s_sub_i32", {I32, I32, I32}, run_scalar, .scalar = sub, .scc = sub_overflows},
    {SOP2 + 4, "s_addc_u32", {U32, U32, U32}, run_scalar, .scalar = addc, .scc = addc_carries},
    {SOP2 + 5, "s_subb_u32", {U32, U32, U32}, run_scalar, .scalar = subb, .scc = subb_borrows},
    {SOP2 + 6, "s_min_i32", {I32, I32, I32}, run_scalar, .scalar = minimum, .scc = less},
    {SOP2 + 7, "s_min_u32", {U32, U32, U32}, run_scalar, .scalar = minimum, .scc = less},
    {SOP2 + 8, "s_max_i32", {I32, I32, I32}, run_scalar, .scalar = maximum, .scc = greater},
    {SOP2 + 9, "s_max_u32", {U32, U32, U32}, run_scalar, .scalar = maximum, .scc = greater},
    {SOP2 + 10, "s_cselect_b32", {U32, U32, U32}, run_scalar, .scalar = choose},
    {SOP2 + 11, "s_cselect_b64", {U64, U64, U64}, run_scalar, .scalar = choose},
    {SOP2 + 12, "s_and_b32", {U32, U32, U32}, run_and},
    {SOP2 + 13, "s_and_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_and},
    {SOP2 + 14, "s_or_b32", {U32, U32, U32}, run_or},
    {SOP2 + 15, "s_or_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_or},
    {SOP2 + 16, "s_xor_b32", {U32, U32, U32}, run_xor},
    {SOP2 + 17, "s_xor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_xor},
    {SOP2 + 18, "s_andn2_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = andn2},
    {SOP2 + 19, "s_andn2_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = andn2},
    {SOP2 + 20, "s_orn2_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = orn2},
    {SOP2 + 21, "s_orn2_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = orn2},
    {SOP2 + 22, "s_nand_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = nand},
    {SOP2 + 23, "s_nand_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = nand},
    {SOP2 + 24, "s_nor_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = nor},
    {SOP2 + 25, "s_nor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = nor},
    {SOP2 + 26, "s_xnor_b32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = xnor},
    {SOP2 + 27, "s_xnor_b64", {U64, U64, U64}, run_scalar, SCC_NONZERO, .scalar = xnor},
    {SOP2 + 28, "s_lshl_b32", {U32, U32, U32}, run_lshl},
    {SOP2 + 29, "s_lshl_b64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = lshl_64},
    {SOP2 + 30, "s_lshr_b32", {U32, U32, U32}, run_lshr},
    {SOP2 + 31, "s_lshr_b64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = lshr_64},
    {SOP2 + 32, "s_ashr_i32", {I32, I32, U32}, run_scalar, SCC_NONZERO, .scalar = ashr_32},
    {SOP2 + 33, "s_ashr_i64", {I64, I64, U32}, run_scalar, SCC_NONZERO, .scalar = ashr_64},
    {SOP2 + 34, "s_bfm_b32", {U32, U32, U32}, run_scalar, .scalar = bfm_32},
    {SOP2 + 35, "s_bfm_b64", {U64, U32, U32}, run_scalar, .scalar = bfm_64},
    {SOP2 + 36, "s_mul_i32", {I32, I32, I32}, run_scalar, .scalar = mul},
    {SOP2 + 37, "s_bfe_u32", {U32, U32, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_u32},
    {SOP2 + 38, "s_bfe_i32", {I32, I32, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_i32},
    {SOP2 + 39, "s_bfe_u64", {U64, U64, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_u64},
    {SOP2 + 40, "s_bfe_i64", {I64, I64, U32}, run_scalar, SCC_NONZERO, .scalar = bfe_i64},
    {SOP2 + 42, "s_absdiff_i32", {I32, I32, I32}, run_scalar, SCC_NONZERO,
     .scalar = absolute_difference},
    {SOP2 + 44, "s_mul_hi_u32", {U32, U32, U32}, run_scalar, .scalar = mul_high},
    {SOP2 + 45, "s_mul_hi_i32", {I32, I32, I32}, run_scalar, .scalar = mul_high},
    {SOP2 + 46, "s_lshl1_add_u32", {U32, U32, U32}, run_scalar,
     .scalar = lshl1_add, .scc = lshl1_add_carries},
    {SOP2 + 47, "s_lshl2_add_u32", {U32, U32, U32}, run_scalar,
     .scalar = lshl2_add, .scc = lshl2_add_carries},
    {SOP2 + 48, "s_lshl3_add_u32", {U32, U32, U32}, run_scalar,
     .scalar = lshl3_add, .scc = lshl3_add_carries},
    {SOP2 + 49, "s_lshl4_add_u32", {U32, U32, U32}, run_scalar,
     .scalar = lshl4_add, .scc = lshl4_add_carries},
    {SOP2 + 50, "s_pack_ll_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_ll},
    {SOP2 + 51, "s_pack_lh_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_lh},
    {SOP2 + 52, "s_pack_hh_b32_b16", {U32, U32, U32}, run_scalar, .scalar = pack_hh},

    {SOPK + 0, "s_movk_i32", {I32, NONE, I32}, run_scalar, .scalar = second},
    {SOPK + 1, "s_cmovk_i32", {I32, I32, I32}, run_scalar, .scalar = choose_second},
    {SOPK + 2, "s_cmpk_eq_i32", {NONE, I32, I32}, run_scalar, .scc = equal},
    {SOPK + 3, "s_cmpk_lg_i32", {NONE, I32, I32}, run_scalar, .scc = unequal},
    {SOPK + 4, "s_cmpk_gt_i32", {NONE, I32, I32}, run_scalar, .scc = greater},
    {SOPK + 5, "s_cmpk_ge_i32", {NONE, I32, I32}, run_scalar, .scc = at_least},
    {SOPK + 6, "s_cmpk_lt_i32", {NONE, I32, I32}, run_scalar, .scc = less},
    {SOPK + 7, "s_cmpk_le_i32", {NONE, I32, I32}, run_scalar, .scc = at_most},
    {SOPK + 8, "s_cmpk_eq_u32", {NONE, U32, U32}, run_scalar, .scc = equal},
    {SOPK + 9, "s_cmpk_lg_u32", {NONE, U32, U32}, run_scalar, .scc = unequal},
    {SOPK + 10, "s_cmpk_gt_u32", {NONE, U32, U32}, run_scalar, .scc = greater},
    {SOPK + 11, "s_cmpk_ge_u32", {NONE, U32, U32}, run_scalar, .scc = at_least},
    {SOPK + 12, "s_cmpk_lt_u32", {NONE, U32, U32}, run_scalar, .scc = less},
    {SOPK + 13, "s_cmpk_le_u32", {NONE, U32, U32}, run_scalar, .scc = at_most},
    {SOPK + 14, "s_addk_i32", {I32, I32, I32}, run_scalar, .scalar = add, .scc = add_overflows},
    {SOPK + 15, "s_mulk_i32", {I32, I32, I32}, run_scalar, .scalar = mul},

    {SOP1 + 0, "s_mov_b32", {U32, U32}, run_scalar, .scalar = first},
    {SOP1 + 1, "s_mov_b64", {U64, U64}, run_scalar, .scalar = first},
    {SOP1 + 2, "s_cmov_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = choose},
    {SOP1 + 3, "s_cmov_b64", {U64, U64, U64}, run_scalar, ACCUMULATES, .scalar = choose},
    {SOP1 + 4, "s_not_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = bit_not},
    {SOP1 + 5, "s_not_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = bit_not},
    {SOP1 + 6, "s_wqm_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = whole_quads},
    {SOP1 + 7, "s_wqm_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = whole_quads},
    {SOP1 + 8, "s_brev_b32", {U32, U32}, run_scalar, .scalar = reverse_32},
    {SOP1 + 9, "s_brev_b64", {U64, U64}, run_scalar, .scalar = reverse_64},
    {SOP1 + 10, "s_bcnt0_i32_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = count_zeros_32},
    {SOP1 + 11, "s_bcnt0_i32_b64", {U32, U64}, run_scalar, SCC_NONZERO, .scalar = count_zeros_64},
    {SOP1 + 12, "s_bcnt1_i32_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = count_ones},
    {SOP1 + 13, "s_bcnt1_i32_b64", {U32, U64}, run_scalar, SCC_NONZERO, .scalar = count_ones},
    {SOP1 + 14, "s_ff0_i32_b32", {U32, U32}, run_scalar, .scalar = lowest_zero_32},
    {SOP1 + 15, "s_ff0_i32_b64", {U32, U64}, run_scalar, .scalar = lowest_zero_64},
    {SOP1 + 16, "s_ff1_i32_b32", {U32, U32}, run_scalar, .scalar = lowest_one},
    {SOP1 + 17, "s_ff1_i32_b64", {U32, U64}, run_scalar, .scalar = lowest_one},
    {SOP1 + 18, "s_flbit_i32_b32", {U32, U32}, run_scalar, .scalar = highest_one_32},
    {SOP1 + 19, "s_flbit_i32_b64", {U32, U64}, run_scalar, .scalar = highest_one_64},
    {SOP1 + 20, "s_flbit_i32", {U32, I32}, run_scalar, .scalar = unlike_sign_32},
    {SOP1 + 21, "s_flbit_i32_i64", {U32, I64}, run_scalar, .scalar = unlike_sign_64},
    {SOP1 + 22, "s_sext_i32_i8", {U32, U32}, run_scalar, .scalar = sext_8},
    {SOP1 + 23, "s_sext_i32_i16", {U32, U32}, run_scalar, .scalar = sext_16},
    {SOP1 + 24, "s_bitset0_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = clear_bit_32},
    {SOP1 + 25, "s_bitset0_b64", {U64, U32, U64}, run_scalar, ACCUMULATES, .scalar = clear_bit_64},
    {SOP1 + 26, "s_bitset1_b32", {U32, U32, U32}, run_scalar, ACCUMULATES, .scalar = set_bit_32},
    {SOP1 + 27, "s_bitset1_b64", {U64, U32, U64}, run_scalar, ACCUMULATES, .scalar = set_bit_64},
    {SOP1 + 32, "s_and_saveexec_b64", {U64, U64}, run_on_exec, .scalar = bit_and},
    {SOP1 + 33, "s_or_saveexec_b64", {U64, U64}, run_on_exec, .scalar = bit_or},
    {SOP1 + 34, "s_xor_saveexec_b64", {U64, U64}, run_on_exec, .scalar = bit_xor},
    {SOP1 + 35, "s_andn2_saveexec_b64", {U64, U64}, run_on_exec, .scalar = andn2},
    {SOP1 + 36, "s_orn2_saveexec_b64", {U64, U64}, run_on_exec, .scalar = orn2},
    {SOP1 + 37, "s_nand_saveexec_b64", {U64, U64}, run_on_exec, .scalar = nand},
    {SOP1 + 38, "s_nor_saveexec_b64", {U64, U64}, run_on_exec, .scalar = nor},
    {SOP1 + 39, "s_xnor_saveexec_b64", {U64, U64}, run_on_exec, .scalar = xnor},
    {SOP1 + 51, "s_andn1_saveexec_b64", {U64, U64}, run_on_exec, .scalar = andn1},
    {SOP1 + 52, "s_orn1_saveexec_b64", {U64, U64}, run_on_exec, .scalar = orn1},
    {SOP1 + 53, "s_andn1_wrexec_b64", {U64, U64}, run_on_exec,
     .variant = SAVES_NEW_EXEC, .scalar = andn1},
    {SOP1 + 54, "s_andn2_wrexec_b64", {U64, U64}, run_on_exec,
     .variant = SAVES_NEW_EXEC, .scalar = andn2},
    {SOP1 + 40, "s_quadmask_b32", {U32, U32}, run_scalar, SCC_NONZERO, .scalar = quad_mask},
    {SOP1 + 41, "s_quadmask_b64", {U64, U64}, run_scalar, SCC_NONZERO, .scalar = quad_mask},
    {SOP1 + 42, "s_movrels_b32", {U32, U32}, move_relative, .variant = RELATIVE_SOURCE},
    {SOP1 + 43, "s_movrels_b64", {U64, U64}, move_relative, .variant = RELATIVE_SOURCE},
    {SOP1 + 44, "s_movreld_b32", {U32, U32}, move_relative, .variant = RELATIVE_DESTINATION},
    {SOP1 + 45, "s_movreld_b64", {U64, U64}, move_relative, .variant = RELATIVE_DESTINATION},
    {SOP1 + 48, "s_abs_i32", {I32, I32}, run_scalar, SCC_NONZERO, .scalar = absolute},
    {SOP1 + 55, "s_bitreplicate_b64_b32", {U64, U32}, run_scalar, .scalar = replicate},

    {SOPC + 0, "s_cmp_eq_i32", {NONE, I32, I32}, run_scalar, .scc = equal},
    {SOPC + 1, "s_cmp_lg_i32", {NONE, I32, I32}, run_scalar, .scc = unequal},
    {SOPC + 2, "s_cmp_gt_i32", {NONE, I32, I32}, run_scalar, .scc = greater},
    {SOPC + 3, "s_cmp_ge_i32", {NONE, I32, I32}, run_scalar, .scc = at_least},
    {SOPC + 4, "s_cmp_lt_i32", {NONE, I32, I32}, run_scalar, .scc = less},
    {SOPC + 5, "s_cmp_le_i32", {NONE, I32, I32}, run_scalar, .scc = at_most},
    {SOPC + 6, "s_cmp_eq_u32", {NONE, U32, U32}, run_scalar, .scc = equal},
    {SOPC + 7, "s_cmp_lg_u32", {NONE, U32, U32}, run_scalar, .scc = unequal},
    {SOPC + 8, "s_cmp_gt_u32", {NONE, U32, U32}, run_scalar, .scc = greater},
    {SOPC + 9, "s_cmp_ge_u32", {NONE, U32, U32}, run_scalar, .scc = at_least},
    {SOPC + 10, "s_cmp_lt_u32", {NONE, U32, U32}, run_scalar, .scc = less},
    {SOPC + 11, "s_cmp_le_u32", {NONE, U32, U32}, run_scalar, .scc = at_most},
    {SOPC + 12, "s_bitcmp0_b32", {NONE, U32, U32}, run_scalar, .scc = is_clear_32},
    {SOPC + 13, "s_bitcmp1_b32", {NONE, U32, U32}, run_scalar, .scc = is_set_32},
    {SOPC + 14, "s_bitcmp0_b64", {NONE, U64, U32}, run_scalar, .scc = is_clear_64},
    {SOPC + 15, "s_bitcmp1_b64", {NONE, U64, U32}, run_scalar, .scc = is_set_64},
    {SOPC + 18, "s_cmp_eq_u64", {NONE, U64, U64}, run_scalar, .scc = equal},
    {SOPC + 19, "s_cmp_lg_u64", {NONE, U64, U64}, run_scalar, .scc = unequal},

    {0},
};
/* clang-format on */
