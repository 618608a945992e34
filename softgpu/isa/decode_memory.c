/* The memory encodings: SMEM, DS, FLAT with its scratch and global forms, MUBUF and MIMG. */
#include "softgpu/isa/decoder.h"

enum {
    NO_SCALAR_ADDRESS = 0x7f,
    GLOBAL_WAVE_SYNC = DS + 152, /* the first of the six ds_gws opcodes */
    GLOBAL_WAVE_SYNC_COUNT = 6,
};

static enum hrr_isa_type type_of_words(unsigned words)
{
    static const enum hrr_isa_type types[] = {NONE, U32, U64, U96, U128};

    return types[words];
}

/* The old value that an atomic finds is its result only if the GLC bit is set. */
static enum hrr_isa_type result_type(const struct hrr_isa_opcode *opcode, bool glc)
{
    return opcode->flags & ATOMIC && !glc ? NONE : opcode->types[0];
}

void hrr_isa_decode_smem(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_operand *sources = instruction->sources;
    uint32_t word = decoder->first;
    uint32_t data = hrr_isa_bits(word, 12, 6);
    bool has_immediate = hrr_isa_bit(word, 17);
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, SMEM, hrr_isa_bits(word, 25, 18), 8);

    if (!opcode)
        return;
    instruction->destination =
        hrr_isa_decode_sgpr(decoder, data, result_type(opcode, hrr_isa_bit(word, 16)));
    sources[HRR_ISA_DATA] = hrr_isa_decode_sgpr(decoder, data, opcode->types[1 + HRR_ISA_DATA]);
    sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, 2 * hrr_isa_bits(word, 5, 0), opcode->types[1 + HRR_ISA_BASE]);
    if (sources[HRR_ISA_BASE].kind == HRR_ISA_ABSENT)
        return;
    if (has_immediate)
        instruction->addressing.offset = (int32_t)hrr_isa_sign_extend(decoder->second, 21);
    if (hrr_isa_bit(word, 14))
        sources[HRR_ISA_EXTRA] =
            hrr_isa_decode_sgpr(decoder, hrr_isa_bits(decoder->second, 31, 25), U32);
    else if (!has_immediate)
        sources[HRR_ISA_EXTRA] =
            hrr_isa_decode_sgpr(decoder, hrr_isa_bits(decoder->second, 6, 0), U32);
}

void hrr_isa_decode_ds(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t word = decoder->first;
    bool accumulators = hrr_isa_bit(word, 25);
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, DS, hrr_isa_bits(word, 24, 17), 8);
    bool is_wave_sync;

    if (!opcode)
        return;
    /* The wave-sync opcodes keep a datum where the address would be, and alone may ask for GDS. */
    is_wave_sync = opcode->code >= GLOBAL_WAVE_SYNC &&
                   opcode->code < GLOBAL_WAVE_SYNC + GLOBAL_WAVE_SYNC_COUNT;
    decoder->refused |= hrr_isa_bit(word, 16) && !is_wave_sync;
    instruction->addressing.offset = (int32_t)hrr_isa_bits(word, 15, 0);
    instruction->destination = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->second, 31, 24),
                                                   accumulators, opcode->types[0]);
    for (unsigned i = 0; i < 3; i++) {
        instruction->sources[i] = hrr_isa_decode_vgpr(
            decoder, hrr_isa_bits(decoder->second, 8 * i + 7, 8 * i),
            accumulators && (i != HRR_ISA_ADDRESS || is_wave_sync), opcode->types[1 + i]);
    }
}

static void decode_flat_address(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t scalar = hrr_isa_bits(decoder->second, 22, 16);
    bool has_scalar = instruction->encoding != FLAT && scalar != NO_SCALAR_ADDRESS;
    bool bit_13 = hrr_isa_bit(decoder->first, 13);
    enum hrr_isa_type vector_type = has_scalar ? U32 : U64;
    enum hrr_isa_type scalar_type = U64;

    if (instruction->encoding == SCRATCH) {
        bool has_vector = decoder->arch == HRR_ISA_GFX942 ? bit_13 : !has_scalar;

        vector_type = has_vector ? U32 : NONE;
        scalar_type = U32;
    }
    if (instruction->encoding != SCRATCH || decoder->arch == HRR_ISA_GFX90A)
        instruction->addressing.to_lds = bit_13;
    if (instruction->opcode->flags & TO_LDS)
        instruction->addressing.to_lds = true;
    instruction->sources[HRR_ISA_ADDRESS] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->second, 7, 0), false, vector_type);
    instruction->sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, scalar, has_scalar ? scalar_type : NONE);
    instruction->addressing.offset = (int32_t)hrr_isa_sign_extend(decoder->first, 13);
    decoder->refused |= instruction->encoding == FLAT && instruction->addressing.offset < 0;
}

/* A load that goes to LDS has no destination register. Only loads of up to a word can. */
static void decode_data(struct hrr_isa_decoder *decoder, uint32_t result, bool glc)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_opcode *opcode = instruction->opcode;
    bool accumulators = hrr_isa_bit(decoder->second, 23);
    enum hrr_isa_type data_type = opcode->types[1 + HRR_ISA_DATA];

    instruction->sources[HRR_ISA_DATA] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->second, 15, 8), accumulators, data_type);
    if (instruction->addressing.to_lds)
        decoder->refused |=
            data_type != NONE || opcode->types[0] != U32 || opcode->flags & (LOW_HALF | HIGH_HALF);
    else
        instruction->destination =
            hrr_isa_decode_vgpr(decoder, result, accumulators, result_type(opcode, glc));
}

void hrr_isa_decode_flat(struct hrr_isa_decoder *decoder)
{
    static const enum hrr_isa_encoding segments[] = {FLAT, SCRATCH, GLOBAL, HRR_ISA_CODE_COUNT};
    uint32_t word = decoder->first;

    if (!hrr_isa_decode_opcode(decoder, segments[hrr_isa_bits(word, 15, 14)],
                               hrr_isa_bits(word, 24, 18), 8))
        return;
    decode_flat_address(decoder);
    decode_data(decoder, hrr_isa_bits(decoder->second, 31, 24), hrr_isa_bit(word, 16));
}

void hrr_isa_decode_mubuf(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_addressing *addressing = &instruction->addressing;
    uint32_t word = decoder->first;
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, MUBUF, hrr_isa_bits(word, 24, 18), 8);

    /* Cache controls have no address. */
    if (!opcode || opcode->types[1 + HRR_ISA_ADDRESS] == NONE)
        return;
    addressing->offset = (int32_t)hrr_isa_bits(word, 11, 0);
    addressing->has_offset = hrr_isa_bit(word, 12);
    addressing->has_index = hrr_isa_bit(word, 13);
    addressing->to_lds = hrr_isa_bit(word, 16);
    instruction->sources[HRR_ISA_ADDRESS] = hrr_isa_decode_vgpr(
        decoder, hrr_isa_bits(decoder->second, 7, 0), false,
        type_of_words((unsigned)addressing->has_offset + addressing->has_index));
    instruction->sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, 4 * hrr_isa_bits(decoder->second, 20, 16), U128);
    instruction->sources[HRR_ISA_EXTRA] =
        hrr_isa_decode_source(decoder, hrr_isa_bits(decoder->second, 31, 24), U32);
    decode_data(decoder, hrr_isa_bits(decoder->second, 15, 8), hrr_isa_bit(word, 14));
}

/* How many address registers there are depends on the image, so the operand names the first. */
void hrr_isa_decode_mimg(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_operand *sources = instruction->sources;
    uint32_t word = decoder->first;
    uint32_t channels = hrr_isa_bits(word, 11, 8);
    const struct hrr_isa_opcode *opcode =
        hrr_isa_decode_opcode(decoder, MIMG, hrr_isa_bits(word, 24, 18), 8);
    bool has_16_bit_values = hrr_isa_bit(word, 15) || hrr_isa_bit(decoder->second, 31);
    struct hrr_isa_operand data;

    if (!opcode)
        return;
    decoder->refused |= has_16_bit_values || hrr_isa_bit(word, 17) || channels == 0;
    instruction->addressing.channels = (uint8_t)channels;
    instruction->addressing.unnormalized = hrr_isa_bit(word, 12);
    instruction->addressing.is_array = hrr_isa_bit(word, 14);
    data = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->second, 15, 8), hrr_isa_bit(word, 16),
                               type_of_words((unsigned)__builtin_popcount(channels)));
    if (opcode->types[0] != NONE)
        instruction->destination = data;
    else
        sources[HRR_ISA_DATA] = data;
    sources[HRR_ISA_ADDRESS] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_bits(decoder->second, 7, 0), false, U32);
    sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, 4 * hrr_isa_bits(decoder->second, 20, 16), U256);
    sources[HRR_ISA_EXTRA] = hrr_isa_decode_sgpr(decoder, 4 * hrr_isa_bits(decoder->second, 25, 21),
                                                 opcode->types[1 + HRR_ISA_BASE]);
}
