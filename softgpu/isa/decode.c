/* Tells the encodings apart, and decodes the scalar ones. */
#include "softgpu/isa/decoder.h"
#include "softgpu/isa/vector.h"

/* The top six bits of the 64-bit encodings. */
enum {
    PREFIX_SMEM = 0x30,
    PREFIX_VOP3 = 0x34,
    PREFIX_DS = 0x36,
    PREFIX_FLAT = 0x37,
    PREFIX_MUBUF = 0x38,
    PREFIX_MTBUF = 0x3a,
    PREFIX_MIMG = 0x3c,
};

/* The top nine bits. */
enum {
    PREFIX_FIRST_SOPK = 0x160,
    PREFIX_SOP1 = 0x17d,
    PREFIX_SOPC = 0x17e,
    PREFIX_SOPP = 0x17f,
    PREFIX_VOP3P = 0x1a7,
};

const struct hrr_isa_opcode *hrr_isa_decode_opcode(struct hrr_isa_decoder *decoder,
                                                   enum hrr_isa_encoding encoding, uint32_t number,
                                                   uint8_t size)
{
    const struct hrr_isa_opcode *opcode = hrr_isa_opcode_find(decoder->arch, encoding + number);

    decoder->instruction->opcode = opcode;
    decoder->instruction->encoding = encoding;
    decoder->instruction->size = size;
    decoder->second_is_taken = size == 8;
    return opcode && opcode->run ? opcode : NULL;
}

static struct hrr_isa_operand immediate(uint32_t bits, enum hrr_isa_type type)
{
    return (struct hrr_isa_operand){.kind = HRR_ISA_CONSTANT,
                                    .type = (uint8_t)type,
                                    .words = 1,
                                    .value =
                                        type == I32 ? (uint64_t)(int16_t)bits & UINT32_MAX : bits};
}

/* SOP2, SOP1 and SOPC keep their operands in the same places. */
static void decode_scalar(struct hrr_isa_decoder *decoder, enum hrr_isa_encoding encoding,
                          uint32_t number)
{
    const struct hrr_isa_opcode *opcode = hrr_isa_decode_opcode(decoder, encoding, number, 4);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->first;

    if (!opcode)
        return;
    instruction->destination =
        hrr_isa_decode_sgpr(decoder, hrr_isa_bits(word, 22, 16), opcode->types[0]);
    instruction->sources[0] =
        hrr_isa_decode_source(decoder, hrr_isa_bits(word, 7, 0), opcode->types[1]);
    if (opcode->flags & ACCUMULATES)
        instruction->sources[1] = instruction->destination;
    else if (opcode->types[2] == U16)
        instruction->sources[1] = immediate(hrr_isa_bits(word, 15, 8), U16);
    else
        instruction->sources[1] =
            hrr_isa_decode_source(decoder, hrr_isa_bits(word, 15, 8), opcode->types[2]);
}

/* The one register may be read, written or both. The immediate is the second source. */
static void decode_sopk(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->first;
    uint32_t index = hrr_isa_bits(word, 22, 16);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, SOPK, hrr_isa_bits(word, 27, 23), 4);

    if (!opcode)
        return;
    instruction->destination = hrr_isa_decode_sgpr(decoder, index, opcode->types[0]);
    instruction->sources[0] = hrr_isa_decode_source(
        decoder, opcode->flags & LITERAL_B ? HRR_ISA_SOURCE_LITERAL : index, opcode->types[1]);
    instruction->sources[1] = immediate(hrr_isa_bits(word, 15, 0), opcode->types[2]);
}

static void decode_sopp(struct hrr_isa_decoder *decoder)
{
    if (hrr_isa_decode_opcode(decoder, SOPP, hrr_isa_bits(decoder->first, 22, 16), 4))
        decoder->instruction->sources[1] = immediate(hrr_isa_bits(decoder->first, 15, 0), I32);
}

static void decode_short_scalar(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->first;
    uint32_t prefix = hrr_isa_bits(word, 31, 23);

    if (prefix == PREFIX_SOPP)
        decode_sopp(decoder);
    else if (prefix == PREFIX_SOPC)
        decode_scalar(decoder, SOPC, hrr_isa_bits(word, 22, 16));
    else if (prefix == PREFIX_SOP1)
        decode_scalar(decoder, SOP1, hrr_isa_bits(word, 15, 8));
    else if (prefix >= PREFIX_FIRST_SOPK)
        decode_sopk(decoder);
    else
        decode_scalar(decoder, SOP2, hrr_isa_bits(word, 29, 23));
}

static void decode_long(struct hrr_isa_decoder *decoder)
{
    switch (hrr_isa_bits(decoder->first, 31, 26)) {
    case PREFIX_SMEM:
        hrr_isa_decode_smem(decoder);
        break;
    case PREFIX_VOP3:
        if (hrr_isa_bits(decoder->first, 31, 23) == PREFIX_VOP3P)
            hrr_isa_decode_vop3p(decoder);
        else
            hrr_isa_decode_vop3(decoder);
        break;
    case PREFIX_DS:
        hrr_isa_decode_ds(decoder);
        break;
    case PREFIX_FLAT:
        hrr_isa_decode_flat(decoder);
        break;
    case PREFIX_MUBUF:
        hrr_isa_decode_mubuf(decoder);
        break;
    case PREFIX_MTBUF:
        hrr_isa_decode_opcode(decoder, MTBUF, hrr_isa_bits(decoder->first, 18, 15), 8);
        break;
    case PREFIX_MIMG:
        hrr_isa_decode_mimg(decoder);
        break;
    default:
        break;
    }
}

void hrr_isa_decode(enum hrr_isa_arch arch, const uint32_t words[2],
                    struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_decoder decoder = {
        .arch = arch, .first = words[0], .second = words[1], .instruction = instruction};

    *instruction = (struct hrr_isa_instruction){.first_word = words[0], .size = 4};
    if (!hrr_isa_bit(words[0], 31))
        hrr_isa_decode_short_vector(&decoder);
    else if (!hrr_isa_bit(words[0], 30))
        decode_short_scalar(&decoder);
    else
        decode_long(&decoder);

    if (instruction->opcode && instruction->opcode->run && !decoder.refused)
        instruction->run = instruction->opcode->run;
    else
        instruction->run = hrr_isa_refuse;
    if (instruction->run == hrr_isa_run_vector)
        instruction->run = hrr_isa_vector_handler(instruction);
    if (instruction->run != hrr_isa_refuse)
        instruction->scope = hrr_isa_decode_scope(&decoder);
    /* A fence has no operands, and orders nothing but its own wave's accesses. */
    if (instruction->scope &&
        (instruction->encoding != MUBUF || instruction->sources[HRR_ISA_BASE].kind))
        instruction->run = hrr_isa_run_contact;
}
