/* What happens to a value on its way into and out of a vector instruction. */
#include "softgpu/isa/vector.h"

#include <math.h>

/* Where a float's sign and exponent are, in the last word of its type. */
static uint32_t sign_bit(enum hrr_isa_type type)
{
    return type == F16 ? 0x8000 : 0x80000000;
}

static uint32_t exponent_bits(enum hrr_isa_type type)
{
    if (type == F16)
        return 0x7c00;
    return type == F32 ? 0x7f800000 : 0x7ff00000;
}

static uint32_t *last_row(const struct hrr_isa_operand *operand, uint32_t *rows)
{
    return operand->words == 2 ? rows + HRR_ISA_LANES : rows;
}

/* `keeps_32` and `keeps_others` are the bits of MODE that allow subnormals in this direction. */
static void flush_subnormals(const struct hrr_isa_wave *wave, const struct hrr_isa_opcode *opcode,
                             const struct hrr_isa_operand *operand, uint32_t *rows,
                             uint32_t keeps_32, uint32_t keeps_others)
{
    bool keeps = operand->type == F32 ? wave->mode & keeps_32 && !(opcode->flags & FLUSHES)
                                      : wave->mode & keeps_others;
    uint32_t exponent = exponent_bits(operand->type);
    uint32_t sign = sign_bit(operand->type);
    uint32_t *top = last_row(operand, rows);

    if (keeps || opcode->flags & READS_BITS || !hrr_isa_type_is_float(operand->type))
        return;
    if (operand->words == 2) {
        FOR_EACH_LANE (lane)
            rows[lane] = top[lane] & exponent ? rows[lane] : 0;
    }
    FOR_EACH_LANE (lane)
        top[lane] = top[lane] & exponent ? top[lane] : top[lane] & sign;
}

static void extract_field(const struct hrr_isa_operand *source, uint32_t *row)
{
    unsigned up = 32U - source->field_shift - source->field_bits;
    unsigned down = 32U - source->field_bits;

    if (source->sign_extend) {
        FOR_EACH_LANE (lane)
            row[lane] = (u32)((i32)(row[lane] << up) >> down);
    } else {
        FOR_EACH_LANE (lane)
            row[lane] = row[lane] << up >> down;
    }
}

void hrr_isa_modify_source(const struct hrr_isa_wave *wave,
                           const struct hrr_isa_instruction *instruction,
                           const struct hrr_isa_operand *source, uint32_t *rows)
{
    if (source->field_bits)
        extract_field(source, rows);
    if (source->absolute || source->negate) {
        uint32_t cleared = source->absolute ? sign_bit(source->type) : 0;
        uint32_t flipped = source->negate ? sign_bit(source->type) : 0;
        uint32_t *top = last_row(source, rows);

        FOR_EACH_LANE (lane)
            top[lane] = (top[lane] & ~cleared) ^ flipped;
    }
    flush_subnormals(wave, instruction->opcode, source, rows, HRR_ISA_MODE_SUBNORMAL_IN_32,
                     HRR_ISA_MODE_SUBNORMAL_IN_16_64);
}

static double scaled_and_clamped(double value, double scale, bool clamp, bool clamp_nan)
{
    value *= scale;
    if (!clamp)
        return value;
    if (isnan(value))
        return clamp_nan ? 0 : value;
    return BOUNDED(value, 0, 1);
}

/* The hardware ignores omod in IEEE mode, and when results may be subnormal. */
static double output_scale(const struct hrr_isa_wave *wave,
                           const struct hrr_isa_instruction *instruction)
{
    static const double scales[] = {1, 2, 4, 0.5};
    uint32_t subnormals = instruction->destination.type == F32 ? HRR_ISA_MODE_SUBNORMAL_OUT_32
                                                               : HRR_ISA_MODE_SUBNORMAL_OUT_16_64;

    return wave->mode & (HRR_ISA_MODE_IEEE | subnormals) ? 1 : scales[instruction->output_scale];
}

static void scale_and_clamp(const struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction, uint32_t *rows)
{
    enum hrr_isa_type type = instruction->destination.type;
    double scale = output_scale(wave, instruction);
    bool clamp = instruction->clamp;
    bool clamp_nan = wave->mode & HRR_ISA_MODE_CLAMP_NAN;

    for (size_t lane = 0; lane < HRR_ISA_LANES; lane++) {
        if (type == F16)
            put_f16(rows, lane, scaled_and_clamped(get_f16(rows, lane), scale, clamp, clamp_nan));
        else if (type == F32)
            put_f32(rows, lane,
                    (f32)scaled_and_clamped(get_f32(rows, lane), scale, clamp, clamp_nan));
        else if (type == F64)
            put_f64(rows, lane, scaled_and_clamped(get_f64(rows, lane), scale, clamp, clamp_nan));
    }
}

static void insert_field(const struct hrr_isa_instruction *instruction, const uint32_t *old,
                         uint32_t *row)
{
    unsigned shift = instruction->destination.field_shift;
    unsigned spare_bits = 32U - instruction->destination.field_bits;
    uint32_t field = UINT32_MAX >> spare_bits << shift;
    uint32_t written = instruction->unused_bits == HRR_ISA_SIGN_EXTEND ? UINT32_MAX : field;
    uint32_t kept = instruction->unused_bits == HRR_ISA_PRESERVE ? ~field : 0;

    FOR_EACH_LANE (lane) {
        uint32_t extended = (u32)((i32)(row[lane] << spare_bits) >> spare_bits);

        row[lane] = (extended << shift & written) | (old[lane] & kept);
    }
}

void hrr_isa_modify_result(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           uint32_t *rows)
{
    const struct hrr_isa_operand *destination = &instruction->destination;

    if (instruction->clamp || instruction->output_scale)
        scale_and_clamp(wave, instruction, rows);
    flush_subnormals(wave, instruction->opcode, destination, rows, HRR_ISA_MODE_SUBNORMAL_OUT_32,
                     HRR_ISA_MODE_SUBNORMAL_OUT_16_64);
    if (destination->field_bits)
        insert_field(instruction, hrr_isa_row(wave, destination->index), rows);
}
