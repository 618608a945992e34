/*
 * The memory encodings: SMEM, DS, FLAT with its scratch and global forms, and the buffer ones.
 * Generations differ mostly in where the fields are, so each encoding has a table of their places.
 */
#include "softgpu/isa/decoder.h"

enum {
    NO_SCALAR_ADDRESS = 0x7f,
};

/* Each table of places has a row for each generation. */
#define PLACES(table, decoder) (&(table)[(decoder)->architecture->generation - 9])

/* The old value that an atomic finds is its result only if the instruction asks for it. */
static enum hrr_isa_type result_type(const struct hrr_isa_meaning *meaning, bool returns)
{
    return meaning->flags & ATOMIC && !returns ? NONE : meaning->types[0];
}

static bool uses_accumulators(struct hrr_isa_decoder *decoder, struct hrr_isa_field field)
{
    bool uses = hrr_isa_field(decoder, field);

    decoder->refused |= uses && decoder->architecture->accumulators != HRR_ISA_UNIFIED_ACCUMULATORS;
    return uses;
}

static void decode_gfx9_scalar_offset(struct hrr_isa_decoder *decoder)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    bool has_immediate = hrr_isa_bit(decoder->words[0], 17);
    bool has_both = hrr_isa_bit(decoder->words[0], 14);
    uint32_t word = decoder->words[1];

    if (has_immediate)
        instruction->addressing.offset = (int32_t)hrr_isa_sign_extend(word, 21);
    if (has_both || !has_immediate)
        instruction->sources[HRR_ISA_EXTRA] = hrr_isa_decode_sgpr(
            decoder, has_both ? hrr_isa_bits(word, 31, 25) : hrr_isa_bits(word, 6, 0), U32);
}

void hrr_isa_decode_smem(struct hrr_isa_decoder *decoder)
{
    static const struct smem_places {
        struct hrr_isa_field opcode, offset, returns;
    } table[] = {
        {BITS(25, 18), BITS(52, 32), BIT(16)},
        {BITS(25, 18), BITS(52, 32)},
        {BITS(25, 18), BITS(52, 32)},
        {BITS(18, 13), BITS(55, 32)},
    };
    const struct smem_places *places = PLACES(table, decoder);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    struct hrr_isa_operand *sources = instruction->sources;
    uint32_t data = hrr_isa_bits(decoder->words[0], 12, 6);
    uint32_t extra = hrr_isa_bits(decoder->words[1], 31, 25);
    const struct hrr_isa_meaning *meaning =
        hrr_isa_decode_opcode(decoder, SMEM, hrr_isa_field(decoder, places->opcode), 8);

    if (!hrr_isa_has_operands(meaning))
        return;
    instruction->destination = hrr_isa_decode_sgpr(
        decoder, data, result_type(meaning, hrr_isa_field(decoder, places->returns)));
    sources[HRR_ISA_DATA] = hrr_isa_decode_sgpr(decoder, data, meaning->types[1 + HRR_ISA_DATA]);
    sources[HRR_ISA_BASE] = hrr_isa_decode_sgpr(decoder, 2 * hrr_isa_bits(decoder->words[0], 5, 0),
                                                meaning->types[1 + HRR_ISA_BASE]);
    if (sources[HRR_ISA_BASE].kind == HRR_ISA_ABSENT)
        return;
    decoder->refused |= sources[HRR_ISA_BASE].index == HRR_ISA_NULL;
    if (decoder->architecture->generation == 9) {
        decode_gfx9_scalar_offset(decoder);
        return;
    }
    instruction->addressing.offset = hrr_isa_signed_field(decoder, places->offset);
    if (!hrr_isa_decode_is_null(decoder, extra))
        sources[HRR_ISA_EXTRA] = hrr_isa_decode_sgpr(decoder, extra, U32);
}

void hrr_isa_decode_ds(struct hrr_isa_decoder *decoder)
{
    static const struct ds_places {
        struct hrr_isa_field opcode, gds, accumulators;
    } table[] = {
        {BITS(24, 17), BIT(16), BIT(25)},
        {BITS(25, 18), BIT(17)},
        {BITS(25, 18), BIT(17)},
        {BITS(25, 18)},
    };
    const struct ds_places *places = PLACES(table, decoder);
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t registers = decoder->words[1];
    bool accumulators = uses_accumulators(decoder, places->accumulators);
    const struct hrr_isa_meaning *meaning =
        hrr_isa_decode_opcode(decoder, DS, hrr_isa_field(decoder, places->opcode), 8);

    if (!meaning)
        return;
    decoder->refused |= hrr_isa_field(decoder, places->gds) && !(meaning->flags & WAVE_SYNC);
    instruction->addressing.offset = (int32_t)hrr_isa_bits(decoder->words[0], 15, 0);
    instruction->destination = hrr_isa_decode_vgpr(decoder, hrr_isa_bits(registers, 31, 24),
                                                   accumulators, meaning->types[0]);
    for (unsigned i = 0; i < 3; i++) {
        instruction->sources[i] = hrr_isa_decode_vgpr(
            decoder, hrr_isa_bits(registers, 8 * i + 7, 8 * i),
            accumulators && (i != HRR_ISA_ADDRESS || meaning->flags & WAVE_SYNC),
            meaning->types[1 + i]);
    }
}

/* The fields that flat and buffer instructions both have. */
struct transfer_places {
    uint8_t size;
    struct hrr_isa_field opcode, offset, address, data, result, returns, to_lds, accumulators;
};

/* A load that goes to LDS has no destination register. */
static void decode_data(struct hrr_isa_decoder *decoder, const struct transfer_places *places)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    bool accumulators = uses_accumulators(decoder, places->accumulators);
    enum hrr_isa_type data_type = meaning->types[1 + HRR_ISA_DATA];

    instruction->sources[HRR_ISA_DATA] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_field(decoder, places->data), accumulators, data_type);
    if (instruction->addressing.to_lds)
        decoder->refused |= data_type != NONE || meaning->types[0] == U64 ||
                            meaning->flags & (LOW_HALF | HIGH_HALF);
    else
        instruction->destination =
            hrr_isa_decode_vgpr(decoder, hrr_isa_field(decoder, places->result), accumulators,
                                result_type(meaning, hrr_isa_field(decoder, places->returns)));
}

static const struct flat_places {
    struct transfer_places common;
    struct hrr_isa_field segment, base, has_vector;
} flat_table[] = {
    {{8, BITS(24, 18), BITS(12, 0), BITS(39, 32), BITS(47, 40), BITS(63, 56), .returns = BIT(16),
      .to_lds = BIT(13), .accumulators = BIT(55)},
     .segment = BITS(15, 14),
     .base = BITS(54, 48),
     .has_vector = BIT(13)},
    {{8, BITS(24, 18), BITS(11, 0), BITS(39, 32), BITS(47, 40), BITS(63, 56), .returns = BIT(16),
      .to_lds = BIT(13)},
     .segment = BITS(15, 14),
     .base = BITS(54, 48)},
    {{8, BITS(24, 18), BITS(12, 0), BITS(39, 32), BITS(47, 40), BITS(63, 56), .returns = BIT(14)},
     .segment = BITS(17, 16),
     .base = BITS(54, 48),
     .has_vector = BIT(55)},
    {{12, BITS(21, 14), BITS(95, 72), BITS(71, 64), BITS(62, 55), BITS(39, 32), .returns = BIT(52)},
     .segment = BITS(25, 24),
     .base = BITS(6, 0),
     .has_vector = BIT(49)},
};

static void decode_flat_address(struct hrr_isa_decoder *decoder, const struct flat_places *places)
{
    const struct hrr_isa_architecture *architecture = decoder->architecture;
    struct hrr_isa_instruction *instruction = decoder->instruction;
    uint32_t base = hrr_isa_field(decoder, places->base);
    bool has_base = instruction->encoding != FLAT && base != NO_SCALAR_ADDRESS &&
                    !hrr_isa_decode_is_null(decoder, base);
    enum hrr_isa_type vector_type = has_base ? U32 : U64;
    enum hrr_isa_type base_type = U64;

    if (instruction->encoding == SCRATCH) {
        bool has_vector =
            architecture->generation == 9 ? !has_base : hrr_isa_decode_is_null(decoder, base);

        if (architecture->has_scratch_vector_bit)
            has_vector = hrr_isa_field(decoder, places->has_vector);
        vector_type = has_vector ? U32 : NONE;
        base_type = U32;
    } else if (instruction->meaning->types[1 + HRR_ISA_ADDRESS] == NONE) {
        vector_type = NONE;
    }
    /* Where scratch has the vector bit, loads to LDS have opcodes of their own. */
    instruction->addressing.to_lds =
        instruction->meaning->flags & TO_LDS ||
        (!architecture->has_scratch_vector_bit && hrr_isa_field(decoder, places->common.to_lds));
    instruction->sources[HRR_ISA_ADDRESS] = hrr_isa_decode_vgpr(
        decoder, hrr_isa_field(decoder, places->common.address), false, vector_type);
    instruction->sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, base, has_base ? base_type : NONE);
    instruction->addressing.offset = hrr_isa_signed_field(decoder, places->common.offset);
    decoder->refused |= instruction->encoding == FLAT && instruction->addressing.offset < 0 &&
                        architecture->generation < 12;
}

void hrr_isa_decode_flat(struct hrr_isa_decoder *decoder)
{
    static const enum hrr_isa_encoding segments[] = {FLAT, SCRATCH, GLOBAL, HRR_ISA_CODE_COUNT};
    const struct flat_places *places = PLACES(flat_table, decoder);

    if (!hrr_isa_has_operands(hrr_isa_decode_opcode(
            decoder, segments[hrr_isa_field(decoder, places->segment)],
            hrr_isa_field(decoder, places->common.opcode), places->common.size)))
        return;
    decode_flat_address(decoder, places);
    decode_data(decoder, &places->common);
}

static const struct buffer_places {
    struct transfer_places common;
    struct hrr_isa_field has_offset, has_index, descriptor, extra, reports_faults;
} buffer_table[] = {
    {{8, BITS(24, 18), BITS(11, 0), BITS(39, 32), BITS(47, 40), BITS(47, 40), .returns = BIT(14),
      .to_lds = BIT(16), .accumulators = BIT(55)},
     BIT(12),
     BIT(13),
     .descriptor = BITS(52, 48),
     .extra = BITS(63, 56)},
    {{8, BITS(25, 18), BITS(11, 0), BITS(39, 32), BITS(47, 40), BITS(47, 40), .returns = BIT(14),
      .to_lds = BIT(16)},
     BIT(12),
     BIT(13),
     .descriptor = BITS(52, 48),
     .extra = BITS(63, 56),
     .reports_faults = BIT(55)},
    {{8, BITS(25, 18), BITS(11, 0), BITS(39, 32), BITS(47, 40), BITS(47, 40), .returns = BIT(14)},
     BIT(54),
     BIT(55),
     .descriptor = BITS(52, 48),
     .extra = BITS(63, 56),
     .reports_faults = BIT(53)},
    {{12, BITS(21, 14), BITS(95, 72), BITS(71, 64), BITS(39, 32), BITS(39, 32), .returns = BIT(52)},
     BIT(62),
     BIT(63),
     .descriptor = BITS(47, 43),
     .extra = BITS(6, 0),
     .reports_faults = BIT(22)},
};

void hrr_isa_decode_mubuf(struct hrr_isa_decoder *decoder)
{
    static const enum hrr_isa_type address_types[] = {NONE, U32, U64};
    const struct buffer_places *places = PLACES(buffer_table, decoder);
    struct hrr_isa_operand *sources = decoder->instruction->sources;
    struct hrr_isa_addressing *addressing = &decoder->instruction->addressing;

    if (!hrr_isa_has_operands(hrr_isa_decode_opcode(
            decoder, MUBUF, hrr_isa_field(decoder, places->common.opcode), places->common.size)))
        return;
    decoder->refused |= hrr_isa_field(decoder, places->reports_faults) != 0;
    addressing->offset = (int32_t)hrr_isa_field(decoder, places->common.offset);
    addressing->has_offset = hrr_isa_field(decoder, places->has_offset);
    addressing->has_index = hrr_isa_field(decoder, places->has_index);
    addressing->to_lds = hrr_isa_field(decoder, places->common.to_lds);
    sources[HRR_ISA_ADDRESS] =
        hrr_isa_decode_vgpr(decoder, hrr_isa_field(decoder, places->common.address), false,
                            address_types[addressing->has_offset + addressing->has_index]);
    sources[HRR_ISA_BASE] =
        hrr_isa_decode_sgpr(decoder, 4 * hrr_isa_field(decoder, places->descriptor), U128);
    sources[HRR_ISA_EXTRA] =
        hrr_isa_decode_source(decoder, hrr_isa_field(decoder, places->extra), U32);
    decode_data(decoder, &places->common);
}

/* We lack typed buffers, and only name them. */
void hrr_isa_decode_mtbuf(struct hrr_isa_decoder *decoder)
{
    uint32_t number = hrr_isa_bits(decoder->words[0], 18, 15);

    if (decoder->architecture->generation == 10)
        number = number >> 1 | hrr_isa_bits(decoder->words[1], 21, 21) << 3;
    hrr_isa_decode_opcode(decoder, MTBUF, number, 8);
}
