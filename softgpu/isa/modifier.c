/* What happens to a value on its way into and out of a vector instruction. */
#include "softgpu/isa/vector.h"

#include <xmmintrin.h>

/* Where a float's sign and exponent are, in the last word of its type. */
HRR_ISA_INLINE uint32_t sign_bit(enum hrr_isa_type type)
{
    return hrr_isa_type_is_half(type) ? 0x8000 : 0x80000000;
}

HRR_ISA_INLINE uint32_t exponent_bits(enum hrr_isa_type type)
{
    if (type == F16)
        return 0x7c00;
    return type == F32 ? 0x7f800000 : 0x7ff00000;
}

HRR_ISA_INLINE uint32_t *last_row(const struct hrr_isa_operand *operand, uint32_t *rows)
{
    return operand->words == 2 ? rows + HRR_ISA_LANES : rows;
}

/* `keeps_32` and `keeps_others` are the bits of MODE that allow subnormals in this direction. */
HRR_ISA_INLINE bool flushes(const struct hrr_isa_wave *wave, const struct hrr_isa_meaning *meaning,
                            enum hrr_isa_type type, uint32_t keeps_32, uint32_t keeps_others)
{
    bool keeps = type == F32 ? wave->mode & keeps_32 && !(meaning->flags & FLUSHES)
                             : wave->mode & keeps_others;

    return !keeps && !(meaning->flags & READS_BITS) && hrr_isa_type_is_float(type);
}

HRR_ISA_INLINE void flush_subnormals(const struct hrr_isa_wave *wave,
                                     const struct hrr_isa_operand *operand, uint32_t *rows)
{
    uint32_t exponent = exponent_bits(operand->type);
    uint32_t sign = sign_bit(operand->type);
    uint32_t *top = last_row(operand, rows);

    if (operand->words == 2) {
        FOR_EACH_LANE (lane, wave->size)
            rows[lane] = top[lane] & exponent ? rows[lane] : 0;
    }
    FOR_EACH_LANE (lane, wave->size)
        top[lane] = top[lane] & exponent ? top[lane] : top[lane] & sign;
}

/* Copies the chosen field of a source, or all of it. */
HRR_ISA_INLINE void extract_field(const struct hrr_isa_wave *wave,
                                  const struct hrr_isa_operand *source, const uint32_t *from,
                                  uint32_t *rows)
{
    unsigned down = (32U - source->field_bits) % 32;
    unsigned up = down - source->field_shift;

    if (source->sign_extend) {
        FOR_EACH_LANE (lane, wave->size)
            rows[lane] = (u32)((i32)(from[lane] << up) >> down);
    } else {
        FOR_EACH_LANE (lane, wave->size)
            rows[lane] = from[lane] << up >> down;
    }
    if (source->words == 2) {
        FOR_EACH_LANE (lane, wave->size)
            rows[HRR_ISA_LANES + lane] = from[HRR_ISA_LANES + lane];
    }
}

/* A dot product may choose and negate each half of a pair. */
HRR_ISA_INLINE void arrange_pair(const struct hrr_isa_wave *wave,
                                 const struct hrr_isa_packing *packing, unsigned position,
                                 uint32_t *row)
{
    unsigned low = 16 * hrr_isa_bit(packing->select_low, position);
    unsigned high = 16 * hrr_isa_bit(packing->select_high, position);
    uint32_t signs = (hrr_isa_bit(packing->negate_low, position) ? 0x8000 : 0) |
                     (hrr_isa_bit(packing->negate_high, position) ? 0x80000000 : 0);

    FOR_EACH_LANE (lane, wave->size)
        row[lane] = ((row[lane] >> low & 0xffff) | row[lane] >> high << 16) ^ signs;
}

/* Returns `rows` if nothing changes them, and otherwise `copy`, which may be the same. */
HRR_ISA_INLINE const uint32_t *modify_source(const struct hrr_isa_wave *wave,
                                             const struct hrr_isa_instruction *instruction,
                                             unsigned position, const uint32_t *rows,
                                             uint32_t *copy)
{
    const struct hrr_isa_operand *source = &instruction->sources[position];
    bool is_flushed = flushes(wave, instruction->meaning, source->type,
                              HRR_ISA_MODE_SUBNORMAL_IN_32, HRR_ISA_MODE_SUBNORMAL_IN_16_64);

    if (!is_flushed && !hrr_isa_operand_is_modified(source))
        return rows;
    extract_field(wave, source, rows, copy);
    if (source->is_arranged)
        arrange_pair(wave, &instruction->packing, position, copy);
    if (source->absolute || source->negate) {
        uint32_t cleared = source->absolute ? sign_bit(source->type) : 0;
        uint32_t flipped = source->negate ? sign_bit(source->type) : 0;
        uint32_t *top = last_row(source, copy);

        FOR_EACH_LANE (lane, wave->size)
            top[lane] = (top[lane] & ~cleared) ^ flipped;
    }
    if (is_flushed)
        flush_subnormals(wave, source, copy);
    if (source->widens) {
        FOR_EACH_LANE (lane, wave->size)
            put_f32(copy, lane, get_f16(copy, lane));
    }
    return copy;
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
    bool clamp_nan = wave->mode & HRR_ISA_MODE_CLAMP_NAN || wave->architecture->always_clamps_nan;

    for (size_t lane = 0; lane < wave->size; lane++) {
        if (type == F16)
            put_f16(rows, lane,
                    (f16)scaled_and_clamped(get_f16(rows, lane), scale, clamp, clamp_nan));
        else if (type == F32)
            put_f32(rows, lane,
                    (f32)scaled_and_clamped(get_f32(rows, lane), scale, clamp, clamp_nan));
        else if (type == F64)
            put_f64(rows, lane, scaled_and_clamped(get_f64(rows, lane), scale, clamp, clamp_nan));
    }
}

HRR_ISA_INLINE void insert_field(struct hrr_isa_wave *wave,
                                 const struct hrr_isa_instruction *instruction, uint32_t *row)
{
    const uint32_t *old = hrr_isa_row(wave, instruction->destination.index);
    unsigned shift = instruction->destination.field_shift;
    unsigned spare_bits = 32U - instruction->destination.field_bits;
    uint32_t field = UINT32_MAX >> spare_bits << shift;
    uint32_t written = instruction->unused_bits == HRR_ISA_SIGN_EXTEND ? UINT32_MAX : field;
    uint32_t kept = instruction->unused_bits == HRR_ISA_PRESERVE ? ~field : 0;

    FOR_EACH_LANE (lane, wave->size) {
        uint32_t extended = (u32)((i32)(row[lane] << spare_bits) >> spare_bits);

        row[lane] = (extended << shift & written) | (old[lane] & kept);
    }
}

HRR_ISA_INLINE void modify_result(struct hrr_isa_wave *wave,
                                  const struct hrr_isa_instruction *instruction, uint32_t *rows)
{
    const struct hrr_isa_operand *destination = &instruction->destination;

    if (instruction->clamp || instruction->output_scale)
        scale_and_clamp(wave, instruction, rows);
    if (flushes(wave, instruction->meaning, destination->type, HRR_ISA_MODE_SUBNORMAL_OUT_32,
                HRR_ISA_MODE_SUBNORMAL_OUT_16_64))
        flush_subnormals(wave, destination, rows);
    if (destination->field_bits)
        insert_field(wave, instruction, rows);
}

/* In the order of MODE's values: to nearest, up, down and toward zero. */
HRR_ISA_INLINE unsigned host_rounding(const struct hrr_isa_wave *wave, enum hrr_isa_type result)
{
    static const unsigned modes[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN,
                                     _MM_ROUND_TOWARD_ZERO};

    if (!hrr_isa_type_is_float(result))
        return _MM_ROUND_NEAREST;
    return modes[result == F32 ? hrr_isa_bits(wave->mode, 1, 0) : hrr_isa_bits(wave->mode, 3, 2)];
}

HRR_ISA_WIDE static void evaluate(struct hrr_isa_wave *wave,
                                  const struct hrr_isa_instruction *instruction,
                                  struct hrr_isa_outcome *outcome)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    hrr_isa_lane_function *lanes =
        instruction->clamp && meaning->saturating ? meaning->saturating : meaning->lanes;
    unsigned rounding = host_rounding(wave, instruction->destination.type);
    struct hrr_isa_rows copies[4];
    const uint32_t *sources[4];

    outcome->lanes = hrr_isa_exec(wave);
    for (unsigned i = 0; i < 4; i++) {
        sources[i] = hrr_isa_source_rows(wave, &instruction->sources[i], &copies[i]);
        if (instruction->sources[i].kind == HRR_ISA_ABSENT)
            continue;
        if (i == 0 && instruction->dpp.enabled) {
            outcome->lanes = hrr_isa_dpp_permute(wave, instruction, copies[i].words);
            sources[i] = copies[i].words;
        }
        sources[i] = modify_source(wave, instruction, i, sources[i], copies[i].words);
    }
    outcome->conditions = meaning->condition ? hrr_isa_test_condition(wave, meaning, sources) : 0;
    if (!lanes)
        return;
    if (rounding != _MM_ROUND_NEAREST)
        _MM_SET_ROUNDING_MODE(rounding);
    hrr_isa_compute(lanes, wave, outcome->result.words, sources);
    if (rounding != _MM_ROUND_NEAREST)
        _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    modify_result(wave, instruction, outcome->result.words);
}

bool hrr_isa_evaluate(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                      struct hrr_isa_outcome *outcome)
{
    enum hrr_isa_type type = instruction->destination.type;

    if (wave->mode & HRR_ISA_MODE_F16_SATURATES && (type == F16 || type == F16X2)) {
        hrr_isa_refuse(wave, instruction);
        return false;
    }
    evaluate(wave, instruction, outcome);
    return true;
}
