/* The vector ALU encodings: VOP1, VOP2 and VOPC with SDWA and DPP, VOP3 and VOP3P. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/vector.h"

enum {
    PREFIX_VOPC = 0x3e,
    PREFIX_VOP1 = 0x3f,
    FIRST_LONG_ONLY = VOP3 + 448,
    SDWA_WORD_0 = 4,
    SDWA_DWORD = 6,
};

static bool has_modifier(const struct hrr_isa_operand *operand)
{
    return operand->field_bits || operand->absolute || operand->negate;
}

static bool suits_modifiers(const struct hrr_isa_opcode *opcode,
                            const struct hrr_isa_operand *source)
{
    if (hrr_isa_type_is_float(source->type))
        return !source->sign_extend;
    return (!source->absolute && !source->negate) ||
           (opcode->flags & ANY_TYPE && source->type != MASK);
}

static void select_half(struct hrr_isa_operand *operand, bool high)
{
    operand->field_bits = 16;
    operand->field_shift = high ? 16 : 0;
}

static void decode_destination(struct hrr_isa_decoder *decoder, uint32_t index)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_opcode *opcode = instruction->opcode;

    if (opcode->flags & SCALAR_RESULT)
        instruction->destination = hrr_isa_decode_sgpr(decoder, index, opcode->types[0]);
    else
        instruction->destination =
            hrr_isa_decode_vgpr(decoder, index, opcode->flags & TO_ACCUMULATOR, opcode->types[0]);
    if (opcode->flags & ACCUMULATES)
        instruction->sources[2] = hrr_isa_decode_vgpr(decoder, index, false, opcode->types[3]);
    if (opcode->flags & KEEPS_HALF) {
        select_half(&instruction->destination, opcode->flags & HIGH_HALF);
        instruction->unused_bits = HRR_ISA_PRESERVE;
    }
}

static void move_to_accumulators(struct hrr_isa_decoder *decoder, struct hrr_isa_operand *operand)
{
    if (operand->kind == HRR_ISA_VGPR)
        operand->index += HRR_ISA_FIRST_ACCUMULATOR;
    else
        decoder->refused = true;
}

/* What every form does last. */
static void finish(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_opcode *opcode = instruction->opcode;
    bool is_integer = opcode->types[0] != NONE && !hrr_isa_type_is_float(opcode->types[0]);

    if (opcode->flags & FROM_ACCUMULATOR)
        move_to_accumulators(decoder, &instruction->sources[0]);
    if (opcode->flags & READS_VCC)
        instruction->sources[3] = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    if (is_integer && instruction->clamp && !opcode->saturating)
        decoder->refused = true;

    instruction->is_plain = !instruction->clamp && !instruction->output_scale &&
                            !instruction->dpp.enabled && !instruction->destination.field_bits &&
                            !(opcode->flags & FLUSHES);
    for (unsigned i = 0; i < 3; i++) {
        instruction->is_plain &= !has_modifier(&instruction->sources[i]);
        decoder->refused |= !suits_modifiers(opcode, &instruction->sources[i]);
    }

    /* Only handlers that compute lane by lane apply modifiers. */
    if (!instruction->is_plain && !opcode->lanes && !opcode->condition && !(opcode->flags & MIXED))
        decoder->refused = true;
}

static void decode_sdwa_field(struct hrr_isa_decoder *decoder, struct hrr_isa_operand *operand,
                              uint32_t select)
{
    decoder->refused |= select > SDWA_DWORD || (select != SDWA_DWORD && operand->words > 1);
    if (select < SDWA_WORD_0) {
        operand->field_bits = 8;
        operand->field_shift = (uint8_t)(8 * select);
    } else if (select < SDWA_DWORD) {
        select_half(operand, select != SDWA_WORD_0);
    }
}

/* `controls` is the byte of the SDWA word that is about this source. */
static void decode_sdwa_source(struct hrr_isa_decoder *decoder, unsigned position, uint32_t index,
                               uint32_t controls)
{
    struct hrr_isa_operand *source = &decoder->instruction->sources[position];
    enum hrr_isa_type type = decoder->instruction->opcode->types[1 + position];
    bool is_scalar = hrr_isa_bit(controls, 7);

    if (type == NONE)
        return;
    *source = hrr_isa_decode_source(decoder, index + (is_scalar ? 0 : HRR_ISA_SOURCE_VGPR), type);
    decode_sdwa_field(decoder, source, hrr_isa_bits(controls, 2, 0));
    source->sign_extend = hrr_isa_bit(controls, 3);
    source->negate = hrr_isa_bit(controls, 4);
    source->absolute = hrr_isa_bit(controls, 5);
}

static void decode_sdwa(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->second;

    decode_sdwa_source(decoder, 0, hrr_isa_bits(word, 7, 0), hrr_isa_bits(word, 23, 16));
    decode_sdwa_source(decoder, 1, hrr_isa_bits(decoder->first, 16, 9), hrr_isa_bits(word, 31, 24));
    if (instruction->encoding == VOPC) {
        if (hrr_isa_bit(word, 15))
            instruction->mask_destination =
                hrr_isa_decode_sgpr(decoder, hrr_isa_bits(word, 14, 8), MASK);
        return;
    }

    if (!(instruction->opcode->flags & WHOLE_RESULT))
        decode_sdwa_field(decoder, &instruction->destination, hrr_isa_bits(word, 10, 8));
    instruction->unused_bits = (uint8_t)hrr_isa_bits(word, 12, 11);
    instruction->clamp = hrr_isa_bit(word, 13);
    instruction->output_scale = (uint8_t)hrr_isa_bits(word, 15, 14);
    decoder->refused |= instruction->unused_bits > HRR_ISA_PRESERVE;
}

static void decode_dpp(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->second;

    instruction->sources[0] = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(word, 7, 0), false,
                                                  instruction->opcode->types[1]);
    instruction->dpp = (struct hrr_isa_dpp){.enabled = true,
                                            .control = (uint16_t)hrr_isa_bits(word, 16, 8),
                                            .zero_if_invalid = hrr_isa_bit(word, 19),
                                            .bank_mask = (uint8_t)hrr_isa_bits(word, 27, 24),
                                            .row_mask = (uint8_t)hrr_isa_bits(word, 31, 28)};
    for (unsigned i = 0; i < 2; i++) {
        instruction->sources[i].negate = hrr_isa_bit(word, 20 + 2 * i);
        instruction->sources[i].absolute = hrr_isa_bit(word, 21 + 2 * i);
    }
    decoder->refused |= !hrr_isa_dpp_is_valid(instruction->dpp.control) ||
                        instruction->sources[0].kind != HRR_ISA_VGPR;
}

static const struct hrr_isa_opcode *decode_short_opcode(struct hrr_isa_decoder *decoder,
                                                        uint8_t size)
{
    uint32_t word = decoder->first;
    uint32_t prefix = hrr_isa_bits(word, 30, 25);

    if (prefix == PREFIX_VOPC)
        return hrr_isa_decode_opcode(decoder, VOPC, hrr_isa_bits(word, 24, 17), size);
    if (prefix != PREFIX_VOP1)
        return hrr_isa_decode_opcode(decoder, VOP2, prefix, size);
    /* Higher numbers would reach into the opcodes that only VOP3 has. */
    if (hrr_isa_bit(word, 16))
        return NULL;
    return hrr_isa_decode_opcode(decoder, VOP1, hrr_isa_bits(word, 15, 9), size);
}

void hrr_isa_decode_short_vector(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_operand *sources = instruction->sources;
    uint32_t code = hrr_isa_bits(decoder->first, 8, 0);
    bool is_extended = code == HRR_ISA_SOURCE_SDWA || code == HRR_ISA_SOURCE_DPP;
    const struct hrr_isa_opcode *opcode = decode_short_opcode(decoder, is_extended ? 8 : 4);

    if (!opcode)
        return;
    decode_destination(decoder, hrr_isa_bits(decoder->first, 24, 17));
    if (opcode->condition)
        instruction->mask_destination = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    sources[1] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->first, 16, 9), false, opcode->types[2]);
    if (opcode->types[3] == MASK) {
        sources[2] = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    } else if (opcode->flags & LITERAL_C) {
        sources[2] = hrr_isa_decode_source(decoder, HRR_ISA_SOURCE_LITERAL, opcode->types[3]);
    } else if (opcode->flags & LITERAL_B) {
        sources[2] = sources[1];
        sources[1] = hrr_isa_decode_source(decoder, HRR_ISA_SOURCE_LITERAL, opcode->types[2]);
    }

    if (code == HRR_ISA_SOURCE_SDWA)
        decode_sdwa(decoder);
    else if (code == HRR_ISA_SOURCE_DPP)
        decode_dpp(decoder);
    else
        sources[0] = hrr_isa_decode_source(decoder, code, opcode->types[1]);
    finish(decoder);
}

static void decode_long_sources(struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_opcode *opcode = decoder->instruction->opcode;
    unsigned count = opcode->flags & ACCUMULATES ? 2 : 3;

    for (unsigned i = 0; i < count; i++) {
        decoder->instruction->sources[i] = hrr_isa_decode_source(
            decoder, hrr_isa_bits(decoder->second, 9 * i + 8, 9 * i), opcode->types[1 + i]);
    }
}

static void decode_op_sel(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_opcode *opcode = instruction->opcode;
    uint32_t op_sel = hrr_isa_bits(decoder->first, 14, 11);
    bool zeroes_half =
        !(opcode->flags & KEEPS_HALF) && (opcode->types[0] == U16 || opcode->types[0] == F16);

    /* The opcodes that are older than op_sel lack it. */
    decoder->refused |= op_sel && (opcode->code < FIRST_LONG_ONLY || zeroes_half);

    for (unsigned i = 0; i < 3; i++) {
        struct hrr_isa_operand *source = &instruction->sources[i];

        if (hrr_isa_bit(op_sel, i)) {
            decoder->refused |= source->type != U16 && source->type != F16;
            select_half(source, true);
        }
    }
    if (hrr_isa_bit(op_sel, 3)) {
        decoder->refused |= !(opcode->flags & KEEPS_HALF);
        select_half(&instruction->destination, true);
    }
}

void hrr_isa_decode_vop3(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->first;
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, VOP3, hrr_isa_bits(word, 25, 16), 8);
    bool has_two_results;

    if (!opcode)
        return;
    has_two_results = opcode->condition && opcode->types[0] != NONE;
    decoder->refused |= (opcode->flags & (LITERAL_B | LITERAL_C)) != 0;
    decode_destination(decoder, hrr_isa_bits(word, 7, 0));
    decode_long_sources(decoder);
    if (opcode->condition) {
        instruction->mask_destination = hrr_isa_decode_sgpr(
            decoder, has_two_results ? hrr_isa_bits(word, 14, 8) : hrr_isa_bits(word, 7, 0), MASK);
    }
    for (unsigned i = 0; i < 3; i++) {
        instruction->sources[i].absolute = !has_two_results && hrr_isa_bit(word, 8 + i);
        instruction->sources[i].negate = hrr_isa_bit(decoder->second, 29 + i);
    }
    if (!has_two_results)
        decode_op_sel(decoder);
    instruction->clamp = hrr_isa_bit(word, 15);
    instruction->output_scale = (uint8_t)hrr_isa_bits(decoder->second, 28, 27);
    finish(decoder);
}

static void decode_matrix(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;

    instruction->matrix = (struct hrr_isa_matrix_controls){
        .broadcast_size = (uint8_t)hrr_isa_bits(decoder->first, 10, 8),
        .broadcast_block = (uint8_t)hrr_isa_bits(decoder->first, 14, 11),
        .lane_pattern = (uint8_t)hrr_isa_bits(decoder->second, 31, 29)};
    for (unsigned i = 0; i < 2; i++) {
        decoder->refused |= instruction->sources[i].kind != HRR_ISA_VGPR;
        if (hrr_isa_bit(decoder->second, 27 + i))
            move_to_accumulators(decoder, &instruction->sources[i]);
    }
    decoder->refused |= instruction->sources[2].kind == HRR_ISA_SGPR;
    if (hrr_isa_bit(decoder->first, 15)) {
        move_to_accumulators(decoder, &instruction->destination);
        if (instruction->sources[2].kind == HRR_ISA_VGPR)
            move_to_accumulators(decoder, &instruction->sources[2]);
    }
}

void hrr_isa_decode_vop3p(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->first;
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, VOP3P, hrr_isa_bits(word, 22, 16), 8);

    if (!opcode)
        return;
    decode_destination(decoder, hrr_isa_bits(word, 7, 0));
    decode_long_sources(decoder);
    if (opcode->flags & MATRIX) {
        decode_matrix(decoder);
        return;
    }
    instruction->packing =
        (struct hrr_isa_packing){.select_low = (uint8_t)hrr_isa_bits(word, 13, 11),
                                 .select_high = (uint8_t)(hrr_isa_bits(decoder->second, 28, 27) |
                                                          hrr_isa_bits(word, 14, 14) << 2),
                                 .negate_low = (uint8_t)hrr_isa_bits(decoder->second, 31, 29),
                                 .negate_high = (uint8_t)hrr_isa_bits(word, 10, 8)};
    for (unsigned i = 0; i < 3 && opcode->flags & MIXED; i++) {
        if (hrr_isa_bit(instruction->packing.select_high, i))
            instruction->sources[i] = hrr_isa_decode_source(
                decoder, hrr_isa_bits(decoder->second, 9 * i + 8, 9 * i), F16);
    }
    instruction->clamp = hrr_isa_bit(word, 15);
    finish(decoder);
}
