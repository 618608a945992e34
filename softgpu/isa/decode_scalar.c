/* The scalar ALU encodings, which are the same in every generation. */
#include "softgpu/isa/decoder.h"

/* The top nine bits. */
enum {
    PREFIX_FIRST_SOPK = 0x160,
    PREFIX_SOP1 = 0x17d,
    PREFIX_SOPC = 0x17e,
    PREFIX_SOPP = 0x17f,
};

/* A source of the type U16 is the field itself. */
static struct hrr_isa_operand decode_source(struct hrr_isa_decoder *decoder, uint32_t field,
                                            enum hrr_isa_type type)
{
    return type == U16 ? hrr_isa_decode_immediate(field, U16)
                       : hrr_isa_decode_source(decoder, field, type);
}

/* SOP2, SOP1 and SOPC keep their operands in the same places. */
static void decode_operands(struct hrr_isa_decoder *decoder, enum hrr_isa_encoding encoding,
                            uint32_t number)
{
    const struct hrr_isa_meaning *meaning = hrr_isa_decode_opcode(decoder, encoding, number, 4);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->words[0];

    if (!meaning)
        return;
    instruction->destination =
        hrr_isa_decode_sgpr(decoder, hrr_isa_bits(word, 22, 16), meaning->types[0]);
    instruction->sources[0] = decode_source(decoder, hrr_isa_bits(word, 7, 0), meaning->types[1]);
    if (encoding != SOP1)
        instruction->sources[1] =
            decode_source(decoder, hrr_isa_bits(word, 15, 8), meaning->types[2]);
    if (meaning->flags & ACCUMULATES)
        instruction->sources[encoding == SOP1 ? 1 : 2] = instruction->destination;
    hrr_isa_decode_implied_sources(decoder);
}

/* The one register may be read, written or both. The immediate is the second source. */
static void decode_sopk(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->words[0];
    uint32_t code = hrr_isa_bits(word, 22, 16);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning =
        hrr_isa_decode_opcode(decoder, SOPK, hrr_isa_bits(word, 27, 23), 4);

    if (!meaning)
        return;
    instruction->destination = hrr_isa_decode_sgpr(decoder, code, meaning->types[0]);
    instruction->sources[0] = hrr_isa_decode_source(
        decoder, meaning->flags & LITERAL_B ? HRR_ISA_SOURCE_LITERAL : code, meaning->types[1]);
    instruction->sources[1] =
        hrr_isa_decode_immediate(hrr_isa_bits(word, 15, 0), meaning->types[2]);
}

static void decode_sopp(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->words[0];

    if (hrr_isa_decode_opcode(decoder, SOPP, hrr_isa_bits(word, 22, 16), 4))
        decoder->instruction->sources[1] = hrr_isa_decode_immediate(hrr_isa_bits(word, 15, 0), I32);
}

void hrr_isa_decode_scalar(struct hrr_isa_decoder *decoder)
{
    uint32_t word = decoder->words[0];
    uint32_t prefix = hrr_isa_bits(word, 31, 23);

    if (prefix == PREFIX_SOPP)
        decode_sopp(decoder);
    else if (prefix == PREFIX_SOPC)
        decode_operands(decoder, SOPC, hrr_isa_bits(word, 22, 16));
    else if (prefix == PREFIX_SOP1)
        decode_operands(decoder, SOP1, hrr_isa_bits(word, 15, 8));
    else if (prefix >= PREFIX_FIRST_SOPK)
        decode_sopk(decoder);
    else
        decode_operands(decoder, SOP2, hrr_isa_bits(word, 29, 23));
}
