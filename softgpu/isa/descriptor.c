#include "softgpu/isa/descriptor.h"

#include "softgpu/isa/lanes.h"

/* A descriptor's type is its geometry plus one of these. */
enum {
    TYPE_1D = 8,
    TYPE_1D_ARRAY = 12,
};

bool hrr_isa_surface_read(const uint32_t words[8], struct hrr_isa_surface *surface)
{
    uint32_t type = hrr_isa_bits(words[3], 31, 28);
    bool is_array = type >= TYPE_1D_ARRAY;
    uint32_t dimensions = 1 + type - (is_array ? TYPE_1D_ARRAY : TYPE_1D);
    struct hrr_isa_texel_format format;

    if (type < TYPE_1D || dimensions + is_array > 3 ||
        !hrr_isa_texel_format_init(&format, hrr_isa_bits(words[1], 25, 20),
                                   hrr_isa_bits(words[1], 29, 26), hrr_isa_bits(words[3], 11, 0)))
        return false;
    *surface = (struct hrr_isa_surface){
        .address = (uint64_t)hrr_isa_bits(words[1], 7, 0) << 40 | (uint64_t)words[0] << 8,
        .format = format,
        .dimensions = dimensions,
        .is_array = is_array,
        /* ROCr leaves a height of minus one where there is none. */
        .size = {hrr_isa_bits(words[2], 13, 0) + 1,
                 dimensions > 1 ? hrr_isa_bits(words[2], 27, 14) + 1 : 1,
                 hrr_isa_bits(words[4], 12, 0) + 1},
        .row_pitch = (hrr_isa_bits(words[4], 28, 13) + 1) * format.channels * format.channel_size};
    return true;
}

struct hrr_isa_filter hrr_isa_filter_read(const uint32_t words[4])
{
    return (struct hrr_isa_filter){.unnormalized = hrr_isa_bit(words[0], 15),
                                   .linear = hrr_isa_bit(words[2], 20),
                                   .wrap = {hrr_isa_bits(words[0], 2, 0),
                                            hrr_isa_bits(words[0], 5, 3),
                                            hrr_isa_bits(words[0], 8, 6)}};
}
