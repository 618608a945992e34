/* The image encodings: MIMG, and gfx12's VIMAGE and VSAMPLE. */
#include "softgpu/isa/decoder.h"

enum {
    PREFIX_VSAMPLE = 0x39,
};

static const struct image_places {
    struct hrr_isa_field opcode, channels, unnormalized, data, descriptor, sampler, accumulators;
    struct hrr_isa_field more_words; /* which name a register for each coordinate after the first */
    struct hrr_isa_field lacked[3];  /* 16-bit values, short descriptors and reports of faults */
} table[] = {
    {BITS(24, 18), BITS(11, 8), BIT(12), BITS(47, 40), BITS(52, 48), BITS(57, 53),
     .accumulators = BIT(16), .lacked = {BIT(15), BIT(17), BIT(63)}},
    {BITS(24, 18), BITS(11, 8), BIT(12), BITS(47, 40), BITS(52, 48), BITS(57, 53),
     .more_words = BITS(2, 1), .lacked = {BITS(17, 15), BITS(63, 62)}},
    {BITS(25, 18), BITS(11, 8), BIT(7), BITS(47, 40), BITS(52, 48), BITS(62, 58),
     .more_words = BIT(0), .lacked = {BITS(17, 15), BITS(54, 53)}},
    /* VIMAGE, and then VSAMPLE. */
    {BITS(21, 14), BITS(25, 22), {0}, BITS(39, 32), BITS(47, 43), .lacked = {BITS(6, 4), BIT(55)}},
    {BITS(21, 14), BITS(25, 22), BIT(13), BITS(39, 32), BITS(47, 43), BITS(61, 57),
     .lacked = {BITS(6, 3), BIT(40)}},
};

/* How many coordinates there are depends on the image, so the operand names only the first. */
static void decode_coordinates(struct hrr_isa_decoder *decoder, uint32_t more_words)
{
    uint8_t *coordinates = decoder->instruction->addressing.coordinates;
    bool is_gfx12 = decoder->architecture->generation == 12;

    coordinates[0] = (uint8_t)decoder->words[is_gfx12 ? 2 : 1];
    for (unsigned i = 1; i < HRR_ISA_MAX_COORDINATES; i++) {
        if (is_gfx12)
            coordinates[i] = (uint8_t)(decoder->words[2] >> 8 * i);
        else if (more_words)
            coordinates[i] = (uint8_t)(decoder->words[2] >> 8 * (i - 1));
        else
            coordinates[i] = (uint8_t)(coordinates[0] + i);
    }
    decoder->instruction->sources[HRR_ISA_ADDRESS] =
        hrr_isa_decode_vgpr(decoder, coordinates[0], false, U32);
}

void hrr_isa_decode_mimg(struct hrr_isa_decoder *decoder)
{
    static const enum hrr_isa_type data_types[] = {NONE, U32, U64, U96, U128};
    unsigned generation = decoder->architecture->generation;
    const struct image_places *places =
        &table[generation - 9 + (decoder->words[0] >> 26 == PREFIX_VSAMPLE)];
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t channels = hrr_isa_field(decoder, places->channels);
    uint32_t more_words = hrr_isa_field(decoder, places->more_words);
    bool accumulators = hrr_isa_field(decoder, places->accumulators);
    uint32_t number = hrr_isa_field(decoder, places->opcode) |
                      (generation == 10 && hrr_isa_bit(decoder->words[0], 0) ? 0x80 : 0);
    const struct hrr_isa_meaning *meaning = hrr_isa_decode_opcode(
        decoder, MIMG, number, (uint8_t)(generation == 12 ? 12 : 8 + 4 * more_words));

    if (!meaning)
        return;
    for (size_t i = 0; i < HRR_COUNT(places->lacked); i++)
        decoder->refused |= hrr_isa_field(decoder, places->lacked[i]) != 0;
    decoder->refused |= channels == 0 || (accumulators && decoder->architecture->accumulators !=
                                                              HRR_ISA_UNIFIED_ACCUMULATORS);
    instruction->addressing.channels = (uint8_t)channels;
    instruction->addressing.unnormalized = hrr_isa_field(decoder, places->unnormalized);
    *(meaning->types[0] != NONE ? &instruction->destination : &instruction->sources[HRR_ISA_DATA]) =
        hrr_isa_decode_vgpr(decoder, hrr_isa_field(decoder, places->data), accumulators,
                            data_types[__builtin_popcount(channels)]);
    decode_coordinates(decoder, more_words);
    instruction->sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, 4 * hrr_isa_field(decoder, places->descriptor), U256);
    instruction->sources[HRR_ISA_EXTRA] = hrr_isa_decode_sgpr(
        decoder, 4 * hrr_isa_field(decoder, places->sampler), meaning->types[1 + HRR_ISA_BASE]);
}
