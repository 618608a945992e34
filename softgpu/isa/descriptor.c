#include "softgpu/isa/descriptor.h"

#include "common/arithmetic.h"
#include "softgpu/isa/lanes.h"

/* A descriptor's type is its geometry plus one of these. */
enum {
    TYPE_1D = 8,
    TYPE_1D_ARRAY = 12,
};

/* RDNA has one number for each pair of a data format and a number format. */
static bool read_joint_format(unsigned generation, uint32_t code, uint32_t selects,
                              struct hrr_isa_texel_format *format)
{
    static const enum hrr_isa_number_format numbers[] = {
        HRR_ISA_UNORM, HRR_ISA_SNORM, HRR_ISA_USCALED, HRR_ISA_SSCALED,
        HRR_ISA_UINT,  HRR_ISA_SINT,  HRR_ISA_FLOAT,   HRR_ISA_SRGB};
    /* Each run has `count` of those, from the one at `skipped` on. */
    static const struct {
        uint8_t first_in_gfx10;
        uint8_t first;
        uint8_t data;
        uint8_t skipped;
        uint8_t count;
    } runs[] = {
        {1, 1, HRR_ISA_DATA_8, 0, 6},          {7, 7, HRR_ISA_DATA_16, 0, 7},
        {14, 14, HRR_ISA_DATA_8_8, 0, 6},      {20, 20, HRR_ISA_DATA_32, 4, 3},
        {23, 23, HRR_ISA_DATA_16_16, 0, 7},    {56, 42, HRR_ISA_DATA_8_8_8_8, 0, 6},
        {62, 48, HRR_ISA_DATA_32_32, 4, 3},    {65, 51, HRR_ISA_DATA_16_16_16_16, 0, 7},
        {72, 58, HRR_ISA_DATA_32_32_32, 4, 3}, {75, 61, HRR_ISA_DATA_32_32_32_32, 4, 3},
        {128, 64, HRR_ISA_DATA_8, 7, 1},       {129, 65, HRR_ISA_DATA_8_8, 7, 1},
        {130, 66, HRR_ISA_DATA_8_8_8_8, 7, 1},
    };

    for (size_t i = 0; i < HRR_COUNT(runs); i++) {
        uint32_t place = code - (generation == 10 ? runs[i].first_in_gfx10 : runs[i].first);

        if (place < runs[i].count)
            return hrr_isa_texel_format_init(format, runs[i].data, numbers[runs[i].skipped + place],
                                             selects);
    }
    return false;
}

bool hrr_isa_buffer_format_read(unsigned generation, uint32_t word,
                                struct hrr_isa_texel_format *format)
{
    uint32_t selects = hrr_isa_bits(word, 11, 0);

    if (generation == 9)
        return hrr_isa_texel_format_init(format, hrr_isa_bits(word, 18, 15),
                                         hrr_isa_bits(word, 14, 12), selects);
    return read_joint_format(generation, hrr_isa_bits(word, generation == 10 ? 18 : 17, 12),
                             selects, format);
}

static bool read_gfx9_layout(const uint32_t words[8], struct hrr_isa_surface *surface)
{
    if (!hrr_isa_texel_format_init(&surface->format, hrr_isa_bits(words[1], 25, 20),
                                   hrr_isa_bits(words[1], 29, 26), hrr_isa_bits(words[3], 11, 0)))
        return false;
    surface->size[0] = hrr_isa_bits(words[2], 13, 0) + 1;
    /* ROCr leaves a height of minus one where there is none. */
    surface->size[1] = surface->dimensions > 1 ? hrr_isa_bits(words[2], 27, 14) + 1 : 1;
    surface->size[2] = hrr_isa_bits(words[4], 12, 0) + 1;
    surface->row_pitch =
        (hrr_isa_bits(words[4], 28, 13) + 1) * hrr_isa_texel_size(&surface->format);
    return true;
}

/* One field is the depth of an image that has one, and otherwise its pitch. */
static bool read_rdna_layout(unsigned generation, const uint32_t words[8],
                             struct hrr_isa_surface *surface)
{
    bool is_wide = generation == 12;
    bool is_deep = surface->dimensions == 3 || surface->is_array;
    bool is_linear = hrr_isa_bits(words[3], 24, 20) == 0;
    uint32_t depth_or_pitch = hrr_isa_bits(words[4], is_wide && !is_deep ? 15 : 13, 0) + 1;
    uint32_t code = is_wide ? hrr_isa_bits(words[1], 24, 17) : hrr_isa_bits(words[1], 27, 20);

    if (!read_joint_format(generation, code, hrr_isa_bits(words[3], 11, 0), &surface->format))
        return false;
    surface->size[0] = (hrr_isa_bits(words[2], is_wide ? 13 : 11, 0) << 2 | words[1] >> 30) + 1;
    surface->size[1] = hrr_isa_bits(words[2], is_wide ? 29 : 27, 14) + 1;
    surface->size[2] = is_deep ? depth_or_pitch : 1;
    surface->row_pitch = surface->size[0] * hrr_isa_texel_size(&surface->format);
    if (!is_deep && depth_or_pitch > 1)
        surface->row_pitch = depth_or_pitch * hrr_isa_texel_size(&surface->format);
    else if (is_linear)
        surface->row_pitch = (uint32_t)hrr_round_up(surface->row_pitch, is_wide ? 128 : 256);
    return true;
}

bool hrr_isa_surface_read(unsigned generation, const uint32_t words[8],
                          struct hrr_isa_surface *surface)
{
    uint32_t type = hrr_isa_bits(words[3], 31, 28);
    bool is_array = type >= TYPE_1D_ARRAY;

    *surface = (struct hrr_isa_surface){
        .address = (uint64_t)hrr_isa_bits(words[1], 7, 0) << 40 | (uint64_t)words[0] << 8,
        .dimensions = 1 + type - (is_array ? TYPE_1D_ARRAY : TYPE_1D),
        .is_array = is_array};
    if (type < TYPE_1D || surface->dimensions + is_array > 3)
        return false;
    return generation == 9 ? read_gfx9_layout(words, surface)
                           : read_rdna_layout(generation, words, surface);
}

struct hrr_isa_filter hrr_isa_filter_read(const uint32_t words[4])
{
    return (struct hrr_isa_filter){.unnormalized = hrr_isa_bit(words[0], 15),
                                   .linear = hrr_isa_bit(words[2], 20),
                                   .wrap = {hrr_isa_bits(words[0], 2, 0),
                                            hrr_isa_bits(words[0], 5, 3),
                                            hrr_isa_bits(words[0], 8, 6)}};
}
