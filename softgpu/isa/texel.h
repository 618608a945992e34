/* The formats of image and buffer elements, with the codes that descriptors use for them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HRR_ISA_MAX_TEXEL_SIZE 16

enum hrr_isa_data_format {
    HRR_ISA_DATA_8 = 1,
    HRR_ISA_DATA_16 = 2,
    HRR_ISA_DATA_8_8 = 3,
    HRR_ISA_DATA_32 = 4,
    HRR_ISA_DATA_16_16 = 5,
    HRR_ISA_DATA_8_8_8_8 = 10,
    HRR_ISA_DATA_32_32 = 11,
    HRR_ISA_DATA_16_16_16_16 = 12,
    HRR_ISA_DATA_32_32_32 = 13,
    HRR_ISA_DATA_32_32_32_32 = 14,
};

enum hrr_isa_number_format {
    HRR_ISA_UNORM = 0,
    HRR_ISA_SNORM = 1,
    HRR_ISA_USCALED = 2, /* we lack these two */
    HRR_ISA_SSCALED = 3,
    HRR_ISA_UINT = 4,
    HRR_ISA_SINT = 5,
    HRR_ISA_FLOAT = 7,
    HRR_ISA_SRGB = 9,
};

/* What a channel of the result is: a constant, or HRR_ISA_SELECT_X plus a stored channel. */
enum hrr_isa_select {
    HRR_ISA_SELECT_0 = 0,
    HRR_ISA_SELECT_1 = 1,
    HRR_ISA_SELECT_X = 4,
};

struct hrr_isa_texel_format {
    uint32_t channels;
    uint32_t channel_size;
    enum hrr_isa_number_format number;
    uint32_t selects; /* three bits for each of four channels */
};

static inline uint32_t hrr_isa_texel_size(const struct hrr_isa_texel_format *format)
{
    return format->channels * format->channel_size;
}

/* Returns false if we lack the format. */
bool hrr_isa_texel_format_init(struct hrr_isa_texel_format *format, uint32_t data, uint32_t number,
                               uint32_t selects);

/* Between an element in memory and four register values: floats, unless it holds integers. */
void hrr_isa_texel_unpack(const struct hrr_isa_texel_format *format, const uint8_t *bytes,
                          uint32_t values[4]);
void hrr_isa_texel_pack(const struct hrr_isa_texel_format *format, const uint32_t values[4],
                        uint8_t *bytes);
