/* The long vector encodings, VOP3 and VOP3P. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/vector.h"

/* VOP3 numbers the long forms of VOPC, VOP2 and VOP1 too. */
enum {
    FIRST_LONG_VOP2 = 0x100,
    VOP2_COUNT = 0x40,
    FIRST_LONG_VOP1_GFX9 = 0x140,
    FIRST_LONG_VOP1 = 0x180,
    VOP1_COUNT = 0x80,
};

static const struct hrr_isa_meaning *decode_vop3_opcode(struct hrr_isa_decoder *decoder)
{
    uint32_t number = hrr_isa_bits(decoder->words[0], 25, 16);
    uint32_t first_vop1 =
        decoder->architecture->generation == 9 ? FIRST_LONG_VOP1_GFX9 : FIRST_LONG_VOP1;

    if (number < FIRST_LONG_VOP2)
        return hrr_isa_decode_opcode(decoder, VOPC, number, 8);
    if (number - FIRST_LONG_VOP2 < VOP2_COUNT)
        return hrr_isa_decode_opcode(decoder, VOP2, number - FIRST_LONG_VOP2, 8);
    if (number - first_vop1 < VOP1_COUNT)
        return hrr_isa_decode_opcode(decoder, VOP1, number - first_vop1, 8);
    return hrr_isa_decode_opcode(decoder, VOP3, number, 8);
}

/* Bit N of `halves` says that source N is a half, whatever the meaning's type. */
static void decode_operands(struct hrr_isa_decoder *decoder, unsigned halves)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    unsigned generation = decoder->architecture->generation;
    bool has_dpp;

    decoder->literal_word = generation > 9 ? 2 : 0;
    has_dpp = generation > 10 && hrr_isa_decode_dpp(decoder, hrr_isa_long_source(decoder, 0));
    hrr_isa_decode_vector_destination(decoder, hrr_isa_bits(decoder->words[0], 7, 0));
    for (unsigned i = 0; i < (meaning->flags & ACCUMULATES ? 2U : 3U); i++) {
        uint32_t code = i == 0 && has_dpp
                            ? (uint32_t)HRR_ISA_SOURCE_VGPR + instruction->sources[0].index
                            : hrr_isa_long_source(decoder, i);

        instruction->sources[i] = hrr_isa_decode_source(
            decoder, code, hrr_isa_bit(halves, i) ? F16 : meaning->types[1 + i]);
    }
}

/* A byte takes two bits of op_sel. Returns the bits that are left. */
static uint32_t select_bytes(struct hrr_isa_decoder *decoder, uint32_t op_sel)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;

    if (instruction->sources[0].type == U8) {
        bool is_reversed = decoder->architecture->generation == 12;

        hrr_isa_decode_select(&instruction->sources[0], 8,
                              is_reversed ? (op_sel & 1) << 1 | (op_sel >> 1 & 1) : op_sel & 3);
        op_sel &= ~3U;
    }
    if (instruction->destination.type == U8) {
        hrr_isa_decode_select(&instruction->destination, 8, op_sel >> 2);
        op_sel &= 3;
    }
    return op_sel;
}

static void decode_op_sel(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    uint32_t op_sel = hrr_isa_bits(decoder->words[0], 14, 11);
    bool keeps_half = instruction->unused_bits == HRR_ISA_PRESERVE;

    if (meaning->flags & FETCHES_LANES) {
        instruction->dpp.reads_inactive = hrr_isa_bit(op_sel, 0);
        instruction->dpp.zero_if_invalid = hrr_isa_bit(op_sel, 1);
        return;
    }
    /* Until halves had names, the opcodes that are older than op_sel lacked it. */
    if (op_sel && !decoder->architecture->names_halves)
        decoder->refused |= instruction->encoding != VOP3 ||
                            (hrr_isa_type_is_half(meaning->types[0]) && !keeps_half);
    decoder->refused |= op_sel && meaning->flags & SCALAR_RESULT;
    op_sel = select_bytes(decoder, op_sel);
    for (unsigned i = 0; i < (meaning->flags & ACCUMULATES ? 2U : 3U); i++) {
        if (hrr_isa_bit(op_sel, i)) {
            decoder->refused |= !hrr_isa_type_is_half(instruction->sources[i].type);
            hrr_isa_decode_select(&instruction->sources[i], 16, 1);
        }
    }
    if (hrr_isa_bit(op_sel, 3)) {
        decoder->refused |= !keeps_half;
        hrr_isa_decode_select(&instruction->destination, 16, 1);
    }
}

void hrr_isa_decode_vop3(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = decode_vop3_opcode(decoder);
    uint32_t word = decoder->words[0];
    uint32_t negated = hrr_isa_bits(decoder->words[1], 31, 29);
    uint32_t scale = hrr_isa_bits(decoder->words[1], 28, 27);
    bool has_two_results;
    uint32_t absolute;

    if (!meaning)
        return;
    has_two_results = meaning->condition && meaning->types[0] != NONE;
    absolute = has_two_results ? 0 : hrr_isa_bits(word, 10, 8);
    decoder->refused |= (meaning->flags & (LITERAL_B | LITERAL_C)) != 0;
    decode_operands(decoder, 0);
    if (hrr_isa_decode_writes_mask(decoder))
        instruction->mask_destination = hrr_isa_decode_sgpr(
            decoder, has_two_results ? hrr_isa_bits(word, 14, 8) : hrr_isa_bits(word, 7, 0), MASK);
    if (!has_two_results)
        decode_op_sel(decoder);
    if (meaning->run == hrr_isa_run_packed)
        instruction->packing.select_high = 7;
    if (meaning->flags & TRUTH_TABLE) {
        instruction->sources[3] =
            hrr_isa_decode_immediate(scale << 6 | absolute << 3 | negated, U32);
        scale = absolute = negated = 0;
    }
    for (unsigned i = 0; i < 3; i++) {
        instruction->sources[i].absolute = hrr_isa_bit(absolute, i);
        instruction->sources[i].negate = hrr_isa_bit(negated, i);
    }
    instruction->clamp = hrr_isa_bit(word, 15);
    instruction->output_scale = (uint8_t)scale;
    hrr_isa_decode_finish_vector(decoder);
}

/* Here op_sel_hi says that a source is a half, op_sel which one, and neg_hi takes its magnitude. */
static void decode_mixed(struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_packing *packing = &instruction->packing;

    for (unsigned i = 0; i < 3; i++) {
        struct hrr_isa_operand *source = &instruction->sources[i];

        source->widens = source->type == F16;
        if (source->widens)
            hrr_isa_decode_select(source, 16, hrr_isa_bit(packing->select_low, i));
        source->absolute = hrr_isa_bit(packing->negate_high, i);
        source->negate = hrr_isa_bit(packing->negate_low, i);
    }
}

/* The controls of VOP3P apply to a dot product's pairs. Its addend has only a sign to change. */
static void decode_dot(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_operand *sources = instruction->sources;
    struct hrr_isa_packing packing = instruction->packing;
    bool has_pairs = sources[0].type != U32;

    if (instruction->meaning->flags & CHOOSES_SIGNS) {
        sources[3] = hrr_isa_decode_immediate(packing.negate_low & 3U, U32);
        packing.negate_low &= 4;
    }
    for (unsigned i = 0; i < 2; i++) {
        bool negates = hrr_isa_bit(packing.negate_low | packing.negate_high, i);

        sources[i].is_arranged =
            negates || hrr_isa_bit(packing.select_low, i) || !hrr_isa_bit(packing.select_high, i);
        decoder->refused |=
            (sources[i].is_arranged && !has_pairs) || (negates && sources[i].type == U16X2);
    }
    sources[2].negate = hrr_isa_bit(packing.negate_low, 2);
    sources[2].absolute = !has_pairs && hrr_isa_bit(packing.negate_high, 2);
}

void hrr_isa_decode_vop3p(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t first = decoder->words[0];
    uint32_t second = decoder->words[1];
    const struct hrr_isa_meaning *meaning =
        hrr_isa_decode_opcode(decoder, VOP3P, hrr_isa_bits(first, 22, 16), 8);

    if (!meaning)
        return;
    instruction->packing = (struct hrr_isa_packing){
        .select_low = (uint8_t)hrr_isa_bits(first, 13, 11),
        .select_high = (uint8_t)(hrr_isa_bits(second, 28, 27) | hrr_isa_bits(first, 14, 14) << 2),
        .negate_low = (uint8_t)hrr_isa_bits(second, 31, 29),
        .negate_high = (uint8_t)hrr_isa_bits(first, 10, 8)};
    instruction->clamp = hrr_isa_bit(first, 15);
    if (meaning->flags & MATRIX) {
        hrr_isa_decode_matrix(decoder);
        return;
    }
    if (meaning->flags & SCALES_NEXT) {
        hrr_isa_decode_matrix_scales(decoder);
        return;
    }
    decode_operands(decoder, meaning->flags & MIXED ? instruction->packing.select_high : 0);
    if (meaning->flags & MIXED)
        decode_mixed(instruction);
    else if (meaning->run == hrr_isa_run_vector && meaning->types[3] != NONE)
        decode_dot(decoder);
    hrr_isa_decode_finish_vector(decoder);
}
