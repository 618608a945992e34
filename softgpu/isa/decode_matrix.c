/* The matrix forms of VOP3P. An operand has its elements' type, and as many words as hold them. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/matrix.h"

static struct hrr_isa_operand decode_operand(struct hrr_isa_decoder *decoder, uint32_t code,
                                             enum hrr_isa_type type, unsigned bits_per_lane)
{
    struct hrr_isa_operand operand = hrr_isa_decode_source(decoder, code, type);

    if (operand.kind == HRR_ISA_VGPR) {
        operand.words = (uint8_t)((bits_per_lane + 31) / 32);
        decoder->refused |= !hrr_isa_operand_move(&operand, 0);
    }
    return operand;
}

static enum hrr_isa_type chosen_format(struct hrr_isa_decoder *decoder, unsigned choice)
{
    static const enum hrr_isa_type formats[] = {FP8, BF8, FP6, BF6, FP4};

    decoder->refused |= choice >= HRR_COUNT(formats);
    return formats[choice % HRR_COUNT(formats)];
}

static void decode_factors(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    struct hrr_isa_shape shape = hrr_isa_shape(meaning);
    unsigned choices[] = {instruction->matrix.broadcast_size, instruction->matrix.lane_pattern};
    unsigned elements = decoder->architecture->repeats_matrix_sources
                            ? shape.depth
                            : shape.size * shape.depth * shape.blocks / decoder->wave_size;

    for (unsigned i = 0; i < 2; i++) {
        enum hrr_isa_type type = meaning->flags & CHOOSES_FORMATS
                                     ? chosen_format(decoder, choices[i])
                                     : meaning->types[1 + i];
        unsigned stored = i == 0 && meaning->flags & SPARSE ? elements / 2 : elements;

        instruction->sources[i] = decode_operand(decoder, hrr_isa_long_source(decoder, i), type,
                                                 stored * hrr_isa_type_bits(type));
        decoder->refused |= instruction->sources[i].kind != HRR_ISA_VGPR;
    }
}

static void decode_sums(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_shape shape = hrr_isa_shape(instruction->meaning);
    enum hrr_isa_type type = instruction->meaning->types[0];
    /* RDNA 3 gives even a 16-bit sum a word of its own. */
    unsigned bits = shape.size * shape.size * shape.blocks / decoder->wave_size *
                    (decoder->architecture->repeats_matrix_sources ? 32 : hrr_isa_type_bits(type));
    uint32_t third = hrr_isa_long_source(decoder, 2);

    instruction->destination = decode_operand(
        decoder, HRR_ISA_SOURCE_VGPR + hrr_isa_bits(decoder->words[0], 7, 0), type, bits);
    if (instruction->meaning->flags & SPARSE) {
        instruction->sources[2] = instruction->destination;
        instruction->sources[3] = hrr_isa_decode_source(decoder, third, U32);
        decoder->refused |= instruction->sources[3].kind != HRR_ISA_VGPR;
    } else {
        instruction->sources[2] = decode_operand(decoder, third, type, bits);
        decoder->refused |= instruction->sources[2].kind == HRR_ISA_SGPR;
    }
}

/* CDNA has controls of its own in the places of op_sel, neg and clamp. */
static void decode_mfma(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;

    instruction->packing = (struct hrr_isa_packing){0};
    instruction->clamp = false;
    instruction->matrix = (struct hrr_isa_matrix_controls){
        .broadcast_size = (uint8_t)hrr_isa_bits(decoder->words[0], 10, 8),
        .broadcast_block = (uint8_t)hrr_isa_bits(decoder->words[0], 14, 11),
        .lane_pattern = (uint8_t)hrr_isa_bits(decoder->words[1], 31, 29)};
    decode_factors(decoder);
    decode_sums(decoder);
    for (unsigned i = 0; i < 2; i++) {
        if (hrr_isa_bit(decoder->words[1], 27 + i))
            hrr_isa_decode_to_accumulators(decoder, &instruction->sources[i]);
    }
    if (hrr_isa_bit(decoder->words[0], 15) ||
        decoder->architecture->accumulators == HRR_ISA_MATRIX_ACCUMULATORS) {
        hrr_isa_decode_to_accumulators(decoder, &instruction->destination);
        if (instruction->sources[2].kind == HRR_ISA_VGPR)
            hrr_isa_decode_to_accumulators(decoder, &instruction->sources[2]);
    }
}

void hrr_isa_decode_matrix(struct hrr_isa_decoder *decoder)
{
    if (decoder->architecture->generation == 9) {
        decode_mfma(decoder);
        return;
    }
    decode_factors(decoder);
    decode_sums(decoder);
    decoder->refused |=
        decoder->instruction->clamp && decoder->instruction->destination.type != I32;
}

/* VOP3PX2. Its first half chooses a byte of each scale register, and its second is the product. */
void hrr_isa_decode_matrix_scales(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *scales = decoder->instruction;
    const struct hrr_isa_packing *packing = &scales->packing;

    scales->destination = hrr_isa_decode_spare_vgpr();
    for (unsigned i = 0; i < 2; i++) {
        scales->sources[i] = hrr_isa_decode_source(decoder, hrr_isa_long_source(decoder, i), U8);
        hrr_isa_decode_select(&scales->sources[i], 8,
                              hrr_isa_bit(packing->select_low, i) +
                                  2U * hrr_isa_bit(packing->select_high, i));
        decoder->refused |= scales->sources[i].kind == HRR_ISA_CONSTANT;
    }
    decoder->words += 2;
    if (decoder->words[0] >> 23 != decoder->words[-2] >> 23 ||
        !hrr_isa_opcode_name(decoder->architecture->id,
                             VOP3PX2 + hrr_isa_bits(decoder->words[0], 22, 16))) {
        decoder->refused = true;
        return;
    }
    hrr_isa_decode_next_part(decoder);
    hrr_isa_decode_opcode(decoder, VOP3PX2, hrr_isa_bits(decoder->words[0], 22, 16), 16);
    decode_mfma(decoder);
    decoder->instruction->sources[3] = scales->destination;
}
