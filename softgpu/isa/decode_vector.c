/* The short vector encodings, VOP1, VOP2 and VOPC, with SDWA and DPP, and what others share. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/vector.h"

enum {
    PREFIX_VOPC = 0x3e,
    PREFIX_VOP1 = 0x3f,
    SDWA_WORD_0 = 4,
    SDWA_DWORD = 6,
    HIGH_HALF_BIT = 0x80, /* of a register's number, where halves have names */
};

static bool suits_modifiers(const struct hrr_isa_meaning *meaning,
                            const struct hrr_isa_operand *source)
{
    if (hrr_isa_type_is_float(source->type) || source->type == BF16)
        return !source->sign_extend;
    return (!source->absolute && !source->negate) ||
           (meaning->flags & ANY_TYPE && source->type != MASK);
}

void hrr_isa_decode_select(struct hrr_isa_operand *operand, unsigned bits, unsigned position)
{
    operand->field_bits = (uint8_t)bits;
    operand->field_shift = (uint8_t)(bits * position);
}

void hrr_isa_decode_vector_destination(struct hrr_isa_decoder *decoder, uint32_t index)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    enum hrr_isa_type type = meaning->types[0];

    if (meaning->flags & SCALAR_RESULT) {
        instruction->destination = hrr_isa_decode_sgpr(decoder, index, type);
        return;
    }
    instruction->destination =
        hrr_isa_decode_vgpr(decoder, index, meaning->flags & TO_ACCUMULATOR, type);
    if (meaning->flags & ACCUMULATES)
        instruction->sources[2] = hrr_isa_decode_vgpr(decoder, index, false, meaning->types[3]);
    if (meaning->flags & KEEPS_HALF || type == U8 ||
        (decoder->architecture->keeps_halves && hrr_isa_type_is_half(type))) {
        hrr_isa_decode_select(&instruction->destination, hrr_isa_type_bits(type),
                              (meaning->flags & HIGH_HALF) != 0);
        instruction->unused_bits = HRR_ISA_PRESERVE;
    }
}

void hrr_isa_decode_implied_sources(struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_meaning *meaning = decoder->instruction->meaning;
    struct hrr_isa_operand *sources = decoder->instruction->sources;

    if (meaning->types[3] == MASK) {
        sources[2] = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    } else if (meaning->flags & LITERAL_C) {
        sources[2] = hrr_isa_decode_source(decoder, HRR_ISA_SOURCE_LITERAL, meaning->types[3]);
    } else if (meaning->flags & LITERAL_B) {
        sources[2] = sources[1];
        sources[1] = hrr_isa_decode_source(decoder, HRR_ISA_SOURCE_LITERAL, meaning->types[2]);
    }
    /* Each half of a pair reads its own half. RDNA 3 repeats an inline constant in both. */
    if (meaning->run == hrr_isa_run_packed)
        decoder->instruction->packing.select_high =
            decoder->architecture->generation >= 11 && sources[0].kind == HRR_ISA_CONSTANT &&
                    sources[0].index != HRR_ISA_SOURCE_LITERAL
                ? 6
                : 7;
}

void hrr_isa_decode_to_accumulators(struct hrr_isa_decoder *decoder,
                                    struct hrr_isa_operand *operand)
{
    if (operand->kind == HRR_ISA_VGPR)
        operand->index += HRR_ISA_FIRST_ACCUMULATOR;
    else
        decoder->refused = true;
}

void hrr_isa_decode_finish_vector(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    enum hrr_isa_type type = meaning->types[0];
    bool is_float = type == NONE || type == F16X2 || hrr_isa_type_is_float(type);

    if (meaning->flags & FROM_ACCUMULATOR)
        hrr_isa_decode_to_accumulators(decoder, &instruction->sources[0]);
    if (meaning->flags & READS_VCC)
        instruction->sources[3] = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    if (meaning->flags & ACCUMULATES && instruction->destination.field_shift)
        hrr_isa_decode_select(&instruction->sources[2], 16, 1);
    if (instruction->clamp && !meaning->saturating)
        decoder->refused |= !is_float || (type == F16X2 && meaning->run != hrr_isa_run_packed);

    instruction->is_plain = !instruction->clamp && !instruction->output_scale &&
                            !instruction->dpp.enabled && !instruction->destination.field_bits &&
                            !(meaning->flags & FLUSHES);
    for (unsigned i = 0; i < 3; i++) {
        instruction->is_plain &= !hrr_isa_operand_is_modified(&instruction->sources[i]);
        decoder->refused |= !suits_modifiers(meaning, &instruction->sources[i]);
    }

    /* Only handlers that compute lane by lane apply modifiers, though a swap may take halves. */
    if (!instruction->is_plain && !meaning->lanes && !meaning->condition &&
        !(meaning->flags & WRITES_SOURCE && type == U16 && !instruction->dpp.enabled))
        decoder->refused = true;
}

static void decode_sdwa_field(struct hrr_isa_decoder *decoder, struct hrr_isa_operand *operand,
                              uint32_t select)
{
    decoder->refused |= select > SDWA_DWORD || (select != SDWA_DWORD && operand->words > 1);
    if (select < SDWA_WORD_0)
        hrr_isa_decode_select(operand, 8, select);
    else if (select < SDWA_DWORD)
        hrr_isa_decode_select(operand, 16, select - SDWA_WORD_0);
    else
        hrr_isa_decode_select(operand, 0, 0);
}

/* `controls` is the byte of the SDWA word that is about this source. */
static void decode_sdwa_source(struct hrr_isa_decoder *decoder, unsigned position, uint32_t index,
                               uint32_t controls)
{
    struct hrr_isa_operand *source = &decoder->instruction->sources[position];
    enum hrr_isa_type type = decoder->instruction->meaning->types[1 + position];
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
    uint32_t word = decoder->words[1];

    instruction->size = 8;
    decoder->literal_word = 0;
    decode_sdwa_source(decoder, 0, hrr_isa_bits(word, 7, 0), hrr_isa_bits(word, 23, 16));
    decode_sdwa_source(decoder, 1, hrr_isa_bits(decoder->words[0], 16, 9),
                       hrr_isa_bits(word, 31, 24));
    if (instruction->encoding == VOPC) {
        if (hrr_isa_bit(word, 15) && instruction->mask_destination.kind != HRR_ISA_ABSENT)
            instruction->mask_destination =
                hrr_isa_decode_sgpr(decoder, hrr_isa_bits(word, 14, 8), MASK);
        return;
    }

    if (!(instruction->meaning->flags & WHOLE_RESULT))
        decode_sdwa_field(decoder, &instruction->destination, hrr_isa_bits(word, 10, 8));
    instruction->unused_bits = (uint8_t)hrr_isa_bits(word, 12, 11);
    instruction->clamp = hrr_isa_bit(word, 13);
    instruction->output_scale = (uint8_t)hrr_isa_bits(word, 15, 14);
    decoder->refused |= instruction->unused_bits > HRR_ISA_PRESERVE ||
                        instruction->meaning->run == hrr_isa_run_packed;
}

bool hrr_isa_decode_dpp(struct hrr_isa_decoder *decoder, uint32_t code)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    unsigned generation = decoder->architecture->generation;
    uint32_t word = decoder->words[instruction->size / 4];
    struct hrr_isa_dpp dpp = {.enabled = true};

    if (code == HRR_ISA_SOURCE_DPP) {
        dpp.control = hrr_isa_bits(word, 16, 8);
        dpp.reads_inactive = generation > 9 && hrr_isa_bit(word, 18);
        dpp.zero_if_invalid = hrr_isa_bit(word, 19);
        dpp.bank_mask = (uint8_t)hrr_isa_bits(word, 27, 24);
        dpp.row_mask = (uint8_t)hrr_isa_bits(word, 31, 28);
        decoder->refused |= !hrr_isa_dpp_is_valid(decoder->architecture, dpp.control);
    } else if (generation > 9 &&
               (code == HRR_ISA_SOURCE_DPP8 || code == HRR_ISA_SOURCE_DPP8_INACTIVE)) {
        dpp.control = hrr_isa_bits(word, 31, 8);
        dpp.reads_inactive = code == HRR_ISA_SOURCE_DPP8_INACTIVE;
        dpp.in_eights = dpp.zero_if_invalid = true;
        dpp.bank_mask = dpp.row_mask = 0xf;
    } else {
        return false;
    }
    instruction->dpp = dpp;
    instruction->size += 4;
    decoder->literal_word = 0;
    instruction->sources[0] = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(word, 7, 0), false,
                                                  instruction->meaning->types[1]);
    decoder->refused |= instruction->sources[0].kind != HRR_ISA_VGPR;
    return true;
}

static void decode_short_sources(struct hrr_isa_decoder *decoder)
{
    const struct hrr_isa_meaning *meaning = decoder->instruction->meaning;
    struct hrr_isa_operand *sources = decoder->instruction->sources;
    uint32_t code = hrr_isa_bits(decoder->words[0], 8, 0);

    sources[1] = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->words[0], 16, 9), false,
                                     meaning->types[2]);
    if (code == HRR_ISA_SOURCE_SDWA && decoder->architecture->generation < 11)
        decode_sdwa(decoder);
    else if (!hrr_isa_decode_dpp(decoder, code))
        sources[0] = hrr_isa_decode_source(decoder, code, meaning->types[1]);
    for (unsigned i = 0; i < 2 && code == HRR_ISA_SOURCE_DPP; i++) {
        sources[i].negate = hrr_isa_bit(decoder->words[1], 20 + 2 * i);
        sources[i].absolute = hrr_isa_bit(decoder->words[1], 21 + 2 * i);
    }
    hrr_isa_decode_implied_sources(decoder);
}

static void decode_named_half(struct hrr_isa_operand *operand)
{
    if (operand->kind == HRR_ISA_VGPR && hrr_isa_type_is_half(operand->type) &&
        operand->index & HIGH_HALF_BIT) {
        operand->index -= HIGH_HALF_BIT;
        hrr_isa_decode_select(operand, 16, 1);
    }
}

static const struct hrr_isa_meaning *decode_short_opcode(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->words[0];
    uint32_t prefix = hrr_isa_bits(word, 30, 25);

    if (prefix == PREFIX_VOPC)
        return hrr_isa_decode_opcode(decoder, VOPC, hrr_isa_bits(word, 24, 17), 4);
    if (prefix == PREFIX_VOP1)
        return hrr_isa_decode_opcode(decoder, VOP1, hrr_isa_bits(word, 16, 9), 4);
    return hrr_isa_decode_opcode(decoder, VOP2, prefix, 4);
}

void hrr_isa_decode_short_vector(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = decode_short_opcode(decoder);

    if (!meaning)
        return;
    hrr_isa_decode_vector_destination(decoder, hrr_isa_bits(decoder->words[0], 24, 17));
    if (hrr_isa_decode_writes_mask(decoder))
        instruction->mask_destination = hrr_isa_decode_sgpr(decoder, HRR_ISA_VCC, MASK);
    decode_short_sources(decoder);
    if (decoder->architecture->names_halves) {
        decode_named_half(&instruction->destination);
        for (unsigned i = 0; i < 3; i++)
            decode_named_half(&instruction->sources[i]);
    }
    hrr_isa_decode_finish_vector(decoder);
}
