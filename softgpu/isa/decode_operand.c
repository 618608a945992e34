/* Registers and constants, from the codes that every encoding shares. */
#include "softgpu/isa/decoder.h"

enum {
    CODE_AFTER_M0 = HRR_ISA_M0 + 1,
    SGPR_CODES = 128,
    INTEGER_ZERO = 128,
    INTEGER_64 = 192,
    INTEGER_MINUS_16 = 208,
    SHARED_BASE = 235,
    SHARED_LIMIT = 236,
    PRIVATE_BASE = 237,
    PRIVATE_LIMIT = 238,
    FIRST_FLOAT = 240,
    LAST_FLOAT = 248,
};

static uint64_t inline_float(uint32_t code, enum hrr_isa_type type)
{
    static const struct {
        uint16_t f16;
        uint32_t f32;
        uint64_t f64;
    } values[] = {
        {0x3800, 0x3f000000, 0x3fe0000000000000}, /* 0.5 */
        {0xb800, 0xbf000000, 0xbfe0000000000000},
        {0x3c00, 0x3f800000, 0x3ff0000000000000}, /* 1 */
        {0xbc00, 0xbf800000, 0xbff0000000000000},
        {0x4000, 0x40000000, 0x4000000000000000}, /* 2 */
        {0xc000, 0xc0000000, 0xc000000000000000},
        {0x4400, 0x40800000, 0x4010000000000000}, /* 4 */
        {0xc400, 0xc0800000, 0xc010000000000000},
        {0x3118, 0x3e22f983, 0x3fc45f306dc9c882}, /* 1 / (2 pi) */
    };

    if (type == F16 || type == F16X2)
        return values[code - FIRST_FLOAT].f16;
    if (type == BF16 || type == BF16X2)
        return values[code - FIRST_FLOAT].f32 >> 16;
    if (type == U64 || type == I64 || type == F64 || type == MASK)
        return values[code - FIRST_FLOAT].f64;
    return values[code - FIRST_FLOAT].f32;
}

static uint64_t literal(struct hrr_isa_decoder *decoder, enum hrr_isa_type type)
{
    uint32_t word = decoder->words[decoder->literal_word];

    if (decoder->literal_word == 0)
        decoder->refused = true;
    else
        decoder->instruction->size = (uint8_t)(4 * decoder->literal_word + 4);
    if (type == F64)
        return (uint64_t)word << 32;
    return type == I64 ? (uint64_t)(int32_t)word : word;
}

static uint64_t constant(struct hrr_isa_decoder *decoder, uint32_t code, enum hrr_isa_type type)
{
    if (code <= INTEGER_64)
        return code - INTEGER_ZERO;
    if (code <= INTEGER_MINUS_16)
        return (uint64_t)INTEGER_64 - code;
    if (code >= FIRST_FLOAT && code <= LAST_FLOAT)
        return inline_float(code, type);
    switch (code) {
    case SHARED_BASE:
        return HRR_ISA_SHARED_APERTURE;
    case SHARED_LIMIT:
        return HRR_ISA_SHARED_APERTURE + UINT32_MAX;
    case PRIVATE_BASE:
        return HRR_ISA_PRIVATE_APERTURE;
    case PRIVATE_LIMIT:
        return HRR_ISA_PRIVATE_APERTURE + UINT32_MAX;
    case HRR_ISA_SOURCE_LITERAL:
        return literal(decoder, type);
    default:
        decoder->refused = true;
        return 0;
    }
}

static struct hrr_isa_operand operand(const struct hrr_isa_decoder *decoder,
                                      enum hrr_isa_operand_kind kind, uint32_t index,
                                      enum hrr_isa_type type)
{
    if (type == NONE)
        return (struct hrr_isa_operand){0};
    return (struct hrr_isa_operand){.kind = (uint8_t)kind,
                                    .index = (uint16_t)index,
                                    .type = (uint8_t)type,
                                    .words = type == MASK ? (uint8_t)(decoder->wave_size / 32)
                                                          : hrr_isa_type_words(type)};
}

/* RDNA 3 swapped its code with M0's. */
bool hrr_isa_decode_is_null(const struct hrr_isa_decoder *decoder, uint32_t code)
{
    unsigned generation = decoder->architecture->generation;

    return generation > 9 && code == (generation == 10 ? CODE_AFTER_M0 : HRR_ISA_M0);
}

struct hrr_isa_operand hrr_isa_decode_sgpr(struct hrr_isa_decoder *decoder, uint32_t code,
                                           enum hrr_isa_type type)
{
    struct hrr_isa_operand result = operand(decoder, HRR_ISA_SGPR, code, type);

    if (type == NONE)
        return result;
    if (hrr_isa_decode_is_null(decoder, code)) {
        decoder->refused |= result.words > 2;
        result.index = HRR_ISA_NULL;
    } else if (code == CODE_AFTER_M0) {
        decoder->refused |= decoder->architecture->generation == 9 || result.words > 1;
        result.index = HRR_ISA_M0;
    } else {
        decoder->refused |= code + result.words > SGPR_CODES;
    }
    return result;
}

struct hrr_isa_operand hrr_isa_decode_vgpr(struct hrr_isa_decoder *decoder, uint32_t index,
                                           bool is_accumulator, enum hrr_isa_type type)
{
    decoder->refused |= index + hrr_isa_type_words(type) > HRR_ISA_FIRST_ACCUMULATOR;
    return operand(decoder, HRR_ISA_VGPR, index + (is_accumulator ? HRR_ISA_FIRST_ACCUMULATOR : 0),
                   type);
}

struct hrr_isa_operand hrr_isa_decode_source(struct hrr_isa_decoder *decoder, uint32_t code,
                                             enum hrr_isa_type type)
{
    struct hrr_isa_operand result;

    if (type != NONE && hrr_isa_decode_is_null(decoder, code))
        code = INTEGER_ZERO;
    if (type == NONE || code < SGPR_CODES)
        return hrr_isa_decode_sgpr(decoder, code, type);
    if (code >= HRR_ISA_SOURCE_VGPR) {
        decoder->refused |= type == MASK;
        return hrr_isa_decode_vgpr(decoder, code - HRR_ISA_SOURCE_VGPR, false, type);
    }
    if (code >= HRR_ISA_VCCZ && code <= HRR_ISA_SCC)
        return operand(decoder, HRR_ISA_STATUS_BIT, code, type);
    result = operand(decoder, HRR_ISA_CONSTANT, code, type);
    result.value = constant(decoder, code, type);
    if (result.words == 1)
        result.value &= UINT32_MAX;
    return result;
}

struct hrr_isa_operand hrr_isa_decode_immediate(uint32_t bits, enum hrr_isa_type type)
{
    return (struct hrr_isa_operand){.kind = HRR_ISA_CONSTANT,
                                    .type = (uint8_t)type,
                                    .words = 1,
                                    .value =
                                        type == I32 ? (uint64_t)(int16_t)bits & UINT32_MAX : bits};
}

struct hrr_isa_operand hrr_isa_decode_spare_vgpr(void)
{
    return (struct hrr_isa_operand){
        .kind = HRR_ISA_VGPR, .index = HRR_ISA_SPARE_VGPR, .type = U32, .words = 1};
}
