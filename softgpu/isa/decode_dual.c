/*
 * VOPD: two operations, X and Y, which both read their sources before either writes. They become
 * ordinary instructions, in an order that has the same effect.
 */
#include "softgpu/isa/decoder.h"

struct half {
    struct hrr_isa_field opcode;
    struct hrr_isa_field sources[2];
};

static void decode_half(struct hrr_isa_decoder *decoder, struct half half, uint32_t destination)
{
    struct hrr_isa_operand *sources = decoder->instruction->sources;
    const struct hrr_isa_meaning *meaning =
        hrr_isa_decode_opcode(decoder, VOPD, hrr_isa_field(decoder, half.opcode), 8);

    if (!meaning)
        return;
    decoder->literal_word = 2;
    hrr_isa_decode_vector_destination(decoder, destination);
    sources[0] =
        hrr_isa_decode_source(decoder, hrr_isa_field(decoder, half.sources[0]), meaning->types[1]);
    sources[1] = hrr_isa_decode_vgpr(decoder, hrr_isa_field(decoder, half.sources[1]), false,
                                     meaning->types[2]);
    hrr_isa_decode_implied_sources(decoder);
    hrr_isa_decode_finish_vector(decoder);
}

static bool reads_result(const struct hrr_isa_instruction *reader,
                         const struct hrr_isa_instruction *writer)
{
    for (unsigned i = 0; i < 3; i++) {
        if (reader->sources[i].kind == HRR_ISA_VGPR &&
            reader->sources[i].index == writer->destination.index)
            return true;
    }
    return false;
}

/* Each reads what the other writes, so X's result waits in the spare register. */
static void delay_result(struct hrr_isa_decoder *decoder, struct hrr_isa_instruction *x)
{
    hrr_isa_decode_next_part(decoder);
    *decoder->instruction =
        (struct hrr_isa_instruction){.meaning = hrr_isa_meaning_find("v_mov_b32"),
                                     .name = x->name,
                                     .encoding = VOPD,
                                     .destination = x->destination,
                                     .sources = {hrr_isa_decode_spare_vgpr()},
                                     .is_plain = true};
    x->destination.index = HRR_ISA_SPARE_VGPR;
}

void hrr_isa_decode_dual(struct hrr_isa_decoder *decoder)
{
    static const struct half x_fields = {BITS(25, 22), {BITS(8, 0), BITS(16, 9)}};
    static const struct half y_fields = {BITS(21, 17), {BITS(40, 32), BITS(48, 41)}};
    uint32_t x_destination = hrr_isa_bits(decoder->words[1], 31, 24);
    /* One destination is odd and the other even. */
    uint32_t y_destination = hrr_isa_bits(decoder->words[1], 23, 17) << 1 | !(x_destination & 1);
    struct hrr_isa_instruction *x = decoder->instruction;
    struct hrr_isa_instruction *y = x + 1;

    decoder->refused |= decoder->wave_size != 32;
    decode_half(decoder, x_fields, x_destination);
    hrr_isa_decode_next_part(decoder);
    decode_half(decoder, y_fields, y_destination);
    if (reads_result(y, x) && reads_result(x, y)) {
        delay_result(decoder, x);
    } else if (reads_result(y, x)) {
        struct hrr_isa_instruction later = *x;

        *x = *y;
        *y = later;
    }
}
