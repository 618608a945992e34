/* Instructions whose registers hold several values: packed math, mixed precision, dot products. */
#include "softgpu/isa/vector.h"

#include <math.h>

/* The half of a source that one half of the result reads. */
static struct hrr_isa_operand half_of(struct hrr_isa_operand operand, bool high)
{
    if (operand.type != F32X2) {
        operand.field_bits = 16;
        operand.field_shift = high ? 16 : 0;
        return operand;
    }
    operand.type = F32;
    operand.words = 1;
    if (operand.kind == HRR_ISA_CONSTANT)
        operand.value = high ? operand.value >> 32 : (uint32_t)operand.value;
    else if (operand.kind != HRR_ISA_STATUS_BIT)
        operand.index += high;
    return operand;
}

/*
 * Runs an instruction that has been rewritten for one half, and leaves its result in `row`. The
 * destination is put back as it was, because the other half may still have to read it.
 */
static void run_aside(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                      uint32_t row[HRR_ISA_LANES])
{
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    uint32_t saved[HRR_ISA_LANES];

    memcpy(saved, destination, sizeof saved);
    hrr_isa_vector_handler(instruction)(wave, instruction);
    memcpy(row, destination, sizeof saved);
    memcpy(destination, saved, sizeof saved);
}

void hrr_isa_run_packed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_packing *packing = &instruction->packing;
    const struct hrr_isa_operand *destination = &instruction->destination;
    bool is_wide = destination->type == F32X2;
    struct hrr_isa_instruction part = *instruction;
    struct hrr_isa_rows result;

    if (is_wide)
        part.destination = half_of(*destination, false);
    for (size_t half = 0; half < 2; half++) {
        uint8_t selected = half ? packing->select_high : packing->select_low;
        uint8_t negated = half ? packing->negate_high : packing->negate_low;

        for (unsigned i = 0; i < 3; i++) {
            part.sources[i] = half_of(instruction->sources[i], hrr_isa_bit(selected, i));
            part.sources[i].negate = hrr_isa_bit(negated, i);
        }
        part.is_plain = instruction->is_plain && is_wide && !negated;
        run_aside(wave, &part, &result.words[half * HRR_ISA_LANES]);
    }
    if (!is_wide) {
        FOR_EACH_LANE (lane)
            result.words[lane] = result.words[HRR_ISA_LANES + lane] << 16 | (u16)result.words[lane];
    }
    hrr_isa_merge_rows(hrr_isa_row(wave, destination->index), result.words, destination->words,
                       hrr_isa_exec(wave));
}

static void move_halves(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_rows result;
    struct hrr_isa_rows spare;

    for (unsigned i = 0; i < 2; i++) {
        struct hrr_isa_operand half =
            half_of(instruction->sources[i], hrr_isa_bit(instruction->packing.select_low, i));

        memcpy(&result.words[i * HRR_ISA_LANES], hrr_isa_source_rows(wave, &half, &spare),
               sizeof(uint32_t[HRR_ISA_LANES]));
    }
    hrr_isa_merge_rows(hrr_isa_row(wave, instruction->destination.index), result.words, 2,
                       hrr_isa_exec(wave));
}

static f64 pair_product_f16(u32 a, u32 b, unsigned low)
{
    return hrr_isa_half_value((u16)(a >> low)) * hrr_isa_half_value((u16)(b >> low));
}

static u32 packed_fma_f16(u32 a, u32 b, u32 c, unsigned low)
{
    f64 sum = pair_product_f16(a, b, low) + hrr_isa_half_value((u16)(c >> low));

    return (u32)hrr_isa_half_bits(sum) << low;
}

static f64 dot_of_halves(u32 a, u32 b, f32 c)
{
    return pair_product_f16(a, b, 0) + pair_product_f16(a, b, 16) + c;
}

/* gfx90a's dot products take subnormal halves as zero. */
static u32 flushed_halves(u32 pair)
{
    return pair &
           (0x80008000 | (pair & 0x7c00 ? 0xffff : 0) | (pair & 0x7c000000 ? 0xffff0000 : 0));
}

HRR_ISA_INLINE i64 dot(u32 a, u32 b, u32 c, unsigned width, bool is_signed)
{
    i64 sum = is_signed ? (i32)c : (i64)c;

    for (unsigned low = 0; low < 32; low += width) {
        if (is_signed)
            sum += hrr_isa_sign_extend(a >> low, width) * hrr_isa_sign_extend(b >> low, width);
        else
            sum +=
                (i64)hrr_isa_bits(a, low + width - 1, low) * hrr_isa_bits(b, low + width - 1, low);
    }
    return sum;
}

static i64 saturated_dot(u32 a, u32 b, u32 c, unsigned width, bool is_signed)
{
    i64 sum = dot(a, b, c, width, is_signed);

    return is_signed ? BOUNDED(sum, INT32_MIN, INT32_MAX) : LESSER(sum, UINT32_MAX);
}

LANEWISE(pk_fmac_f16, u32, u32, packed_fma_f16(a, b, c, 0) | packed_fma_f16(a, b, c, 16))
LANE_FUNCTION(dot2_f32_f16, f32, u32, u32, f32, dot_of_halves(a, b, c))
LANE_FUNCTION(dot2_flushed, f32, u32, u32, f32,
              dot_of_halves(flushed_halves(a), flushed_halves(b), c))
LANEWISE(dot2_i32_i16, u32, u32, dot(a, b, c, 16, true))
LANEWISE(dot2_u32_u16, u32, u32, dot(a, b, c, 16, false))
LANEWISE(dot4_i32_i8, u32, u32, dot(a, b, c, 8, true))
LANEWISE(dot4_u32_u8, u32, u32, dot(a, b, c, 8, false))
LANEWISE(dot8_i32_i4, u32, u32, dot(a, b, c, 4, true))
LANEWISE(dot8_u32_u4, u32, u32, dot(a, b, c, 4, false))
LANEWISE(dot2_i16_clamp, u32, u32, saturated_dot(a, b, c, 16, true))
LANEWISE(dot2_u16_clamp, u32, u32, saturated_dot(a, b, c, 16, false))
LANEWISE(dot4_i8_clamp, u32, u32, saturated_dot(a, b, c, 8, true))
LANEWISE(dot4_u8_clamp, u32, u32, saturated_dot(a, b, c, 8, false))
LANEWISE(dot8_i4_clamp, u32, u32, saturated_dot(a, b, c, 4, true))
LANEWISE(dot8_u4_clamp, u32, u32, saturated_dot(a, b, c, 4, false))

/* We lack the dot products that swap or negate parts of their sources. */
static void run_dot(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_packing *packing = &instruction->packing;

    if (packing->select_low || packing->select_high % 4 != 3 || packing->negate_low ||
        packing->negate_high)
        hrr_isa_refuse(wave, instruction);
    else
        hrr_isa_run_vector(wave, instruction);
}

/* Here op_sel_hi says that a source is a half, op_sel which one, and neg_hi takes its magnitude. */
static void read_mixed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                       unsigned position, struct hrr_isa_rows *rows)
{
    const struct hrr_isa_packing *packing = &instruction->packing;
    struct hrr_isa_operand source = instruction->sources[position];
    struct hrr_isa_rows spare;

    memcpy(rows, hrr_isa_source_rows(wave, &source, &spare), sizeof(uint32_t[HRR_ISA_LANES]));
    if (source.type == F16)
        source = half_of(source, hrr_isa_bit(packing->select_low, position));
    source.absolute = hrr_isa_bit(packing->negate_high, position);
    source.negate = hrr_isa_bit(packing->negate_low, position);
    hrr_isa_modify_source(wave, instruction, &source, rows->words);
    if (source.type == F16) {
        FOR_EACH_LANE (lane)
            put_f32(rows->words, lane, (f32)get_f16(rows->words, lane));
    }
}

/* A result of 16 bits is rounded twice, first to 32. */
static void fma_mixed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_rows sources[3];
    uint32_t result[HRR_ISA_LANES];

    if (wave->mode & (HRR_ISA_MODE_ROUND_32 | HRR_ISA_MODE_ROUND_16_64)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (unsigned i = 0; i < 3; i++)
        read_mixed(wave, instruction, i, &sources[i]);
    for (size_t lane = 0; lane < HRR_ISA_LANES; lane++) {
        f32 sum = fmaf(get_f32(sources[0].words, lane), get_f32(sources[1].words, lane),
                       get_f32(sources[2].words, lane));

        result[lane] =
            instruction->destination.type == F16 ? hrr_isa_half_bits(sum) : f32_to_bits(sum);
    }
    hrr_isa_modify_result(wave, instruction, result);
    hrr_isa_merge_rows(hrr_isa_row(wave, instruction->destination.index), result, 1,
                       hrr_isa_exec(wave));
}

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_packed_opcodes[] = {
    {VOP3P + 51, "v_pk_mov_b32", {F32X2, F32X2, F32X2}, move_halves},
    {VOP2 + 60, "v_pk_fmac_f16", {U32, U32, U32, U32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = pk_fmac_f16},

    {VOP3P + 32, "v_fma_mix_f32", {F32, F32, F32, F32}, fma_mixed, MIXED},
    {VOP3P + 33, "v_fma_mixlo_f16", {F16, F32, F32, F32}, fma_mixed, MIXED | KEEPS_HALF},
    {VOP3P + 34, "v_fma_mixhi_f16", {F16, F32, F32, F32}, fma_mixed,
     MIXED | KEEPS_HALF | HIGH_HALF},

    {VOP3P + 35, "v_dot2_f32_f16", {F32, U32, U32, F32}, run_dot, FLUSHES | GFX90A_ONLY,
     .lanes = dot2_flushed},
    {VOP3P + 35, "v_dot2_f32_f16", {F32, U32, U32, F32}, run_dot, FLUSHES | GFX942_ONLY,
     .lanes = dot2_f32_f16},
    {VOP3P + 38, "v_dot2_i32_i16", {I32, U32, U32, I32}, run_dot,
     .lanes = dot2_i32_i16, .saturating = dot2_i16_clamp},
    {VOP3P + 39, "v_dot2_u32_u16", {U32, U32, U32, U32}, run_dot,
     .lanes = dot2_u32_u16, .saturating = dot2_u16_clamp},
    {VOP3P + 40, "v_dot4_i32_i8", {I32, U32, U32, I32}, run_dot,
     .lanes = dot4_i32_i8, .saturating = dot4_i8_clamp},
    {VOP3P + 41, "v_dot4_u32_u8", {U32, U32, U32, U32}, run_dot,
     .lanes = dot4_u32_u8, .saturating = dot4_u8_clamp},
    {VOP3P + 42, "v_dot8_i32_i4", {I32, U32, U32, I32}, run_dot,
     .lanes = dot8_i32_i4, .saturating = dot8_i4_clamp},
    {VOP3P + 43, "v_dot8_u32_u4", {U32, U32, U32, U32}, run_dot,
     .lanes = dot8_u32_u4, .saturating = dot8_u4_clamp},
    {VOP2 + 55, "v_dot2c_f32_f16", {F32, U32, U32, F32}, hrr_isa_run_vector,
     ACCUMULATES | FLUSHES | GFX90A_ONLY, .lanes = dot2_flushed},
    {VOP2 + 55, "v_dot2c_f32_f16", {F32, U32, U32, F32}, hrr_isa_run_vector,
     ACCUMULATES | FLUSHES | GFX942_ONLY, .lanes = dot2_f32_f16},
    {VOP2 + 56, "v_dot2c_i32_i16", {I32, U32, U32, I32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = dot2_i32_i16},
    {VOP2 + 57, "v_dot4c_i32_i8", {I32, U32, U32, I32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = dot4_i32_i8},
    {VOP2 + 58, "v_dot8c_i32_i4", {I32, U32, U32, I32}, hrr_isa_run_vector, ACCUMULATES,
     .lanes = dot8_i32_i4},
    {0},
};
/* clang-format on */
