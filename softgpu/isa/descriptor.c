/*
 * Descriptors have the hardware's layout wherever device libraries read them. Words 6 and 7 of an
 * image, which would describe compression, hold the address's low byte and the pitch in bytes.
 */
#include "softgpu/isa/descriptor.h"

#include "common/array.h"
#include "softgpu/abi/image.h"
#include "softgpu/isa/lanes.h"

/* A descriptor's type is its geometry plus one of these. */
enum {
    TYPE_1D = 8,
    TYPE_1D_ARRAY = 12,
};

enum {
    ZERO = HRR_ISA_SELECT_0,
    ONE = HRR_ISA_SELECT_1,
    X = HRR_ISA_SELECT_X,
    Y,
    Z,
    W
};

static bool find_format(uint32_t channel_order, uint32_t channel_type,
                        struct hrr_isa_texel_format *format)
{
    /* By hsa_ext_image_channel_order_t. */
    static const struct {
        uint32_t channels;
        uint32_t selects[4];
    } orders[] = {
        [0] = {1, {ZERO, ZERO, ZERO, X}}, /* A */
        [1] = {1, {X, ZERO, ZERO, ONE}},  /* R */
        [3] = {2, {X, Y, ZERO, ONE}},     /* RG */
        [5] = {2, {X, ZERO, ZERO, Y}},    /* RA */
        [8] = {4, {X, Y, Z, W}},          /* RGBA */
        [9] = {4, {Z, Y, X, W}},          /* BGRA */
        [10] = {4, {Y, Z, W, X}},         /* ARGB */
        [11] = {4, {W, Z, Y, X}},         /* ABGR */
        [16] = {1, {X, X, X, X}},         /* intensity */
        [17] = {1, {X, X, X, ONE}},       /* luminance */
    };
    /* By hsa_ext_image_channel_type_t. */
    static const struct {
        uint32_t size;
        enum hrr_isa_number_format number;
    } types[] = {
        [0] = {1, HRR_ISA_SNORM}, [1] = {2, HRR_ISA_SNORM},  [2] = {1, HRR_ISA_UNORM},
        [3] = {2, HRR_ISA_UNORM}, [8] = {1, HRR_ISA_SINT},   [9] = {2, HRR_ISA_SINT},
        [10] = {4, HRR_ISA_SINT}, [11] = {1, HRR_ISA_UINT},  [12] = {2, HRR_ISA_UINT},
        [13] = {4, HRR_ISA_UINT}, [14] = {2, HRR_ISA_FLOAT}, [15] = {4, HRR_ISA_FLOAT},
    };
    uint32_t selects = 0;

    if (channel_order >= HRR_COUNT(orders) || channel_type >= HRR_COUNT(types))
        return false;
    for (unsigned channel = 0; channel < 4; channel++)
        selects |= orders[channel_order].selects[channel] << (3 * channel);
    return hrr_isa_texel_format_init(
        format, hrr_isa_data_format(orders[channel_order].channels, types[channel_type].size),
        types[channel_type].number, selects);
}

uint32_t hrr_isa_image_element_size(uint32_t channel_order, uint32_t channel_type)
{
    struct hrr_isa_texel_format format;

    return find_format(channel_order, channel_type, &format) ? format.channels * format.channel_size
                                                             : 0;
}

static void encode_buffer(const struct hrr_isa_image *image,
                          const struct hrr_isa_texel_format *format, uint32_t *words)
{
    words[0] = (uint32_t)image->address;
    words[1] = (uint32_t)(image->address >> 32) | format->channels * format->channel_size << 16;
    words[2] = image->width;
    words[3] = format->selects | (uint32_t)format->number << 12 |
               hrr_isa_data_format(format->channels, format->channel_size) << 15;
}

static bool encode_surface(const struct hrr_isa_image *image,
                           const struct hrr_isa_texel_format *format, uint32_t *words)
{
    uint32_t height = GREATER(image->height, 1);
    uint32_t depth = GREATER(image->depth, 1);
    uint32_t type = image->geometry < HSA_GEOMETRY_1D_ARRAY
                        ? TYPE_1D + image->geometry
                        : TYPE_1D_ARRAY + image->geometry - HSA_GEOMETRY_1D_ARRAY;

    words[0] = (uint32_t)(image->address >> 8);
    words[1] = (uint32_t)(image->address >> 40) | (uint32_t)format->number << 26 |
               hrr_isa_data_format(format->channels, format->channel_size) << 20;
    words[2] = (image->width - 1) | (height - 1) << 14;
    words[3] = format->selects | type << 28;
    words[4] = depth - 1;
    words[6] = image->address & 0xff;
    words[7] = image->row_pitch;
    return image->width <= HRR_ISA_IMAGE_MAX_SIDE && height <= HRR_ISA_IMAGE_MAX_SIDE &&
           depth <= HRR_ISA_IMAGE_MAX_DEPTH;
}

bool hrr_isa_image_encode(const struct hrr_isa_image *image, uint32_t words[HRR_ISA_IMAGE_WORDS])
{
    struct hrr_isa_texel_format format;

    if (image->geometry > HSA_GEOMETRY_BUFFER || image->width == 0 ||
        !find_format(image->channel_order, image->channel_type, &format))
        return false;
    memset(words, 0, HRR_ISA_IMAGE_WORDS * sizeof *words);
    words[8] = image->channel_type;
    words[9] = image->channel_order;
    words[10] = image->width;
    if (image->geometry != HSA_GEOMETRY_BUFFER)
        return encode_surface(image, &format, words);
    encode_buffer(image, &format, words);
    return true;
}

bool hrr_isa_surface_read(const uint32_t words[8], struct hrr_isa_surface *surface)
{
    uint32_t type = hrr_isa_bits(words[3], 31, 28);
    bool is_array = type >= TYPE_1D_ARRAY;

    *surface = (struct hrr_isa_surface){
        .address =
            (uint64_t)hrr_isa_bits(words[1], 7, 0) << 40 | (uint64_t)words[0] << 8 | words[6],
        .dimensions = 1 + type - (is_array ? TYPE_1D_ARRAY : TYPE_1D),
        .is_array = is_array,
        .size = {hrr_isa_bits(words[2], 13, 0) + 1, hrr_isa_bits(words[2], 27, 14) + 1,
                 hrr_isa_bits(words[4], 12, 0) + 1},
        .row_pitch = words[7]};
    return type >= TYPE_1D && surface->dimensions + is_array <= 3 &&
           hrr_isa_texel_format_init(&surface->format, hrr_isa_bits(words[1], 25, 20),
                                     hrr_isa_bits(words[1], 29, 26), hrr_isa_bits(words[3], 11, 0));
}

void hrr_isa_sampler_encode(const struct hrr_isa_sampler *sampler,
                            uint32_t words[HRR_ISA_SAMPLER_WORDS])
{
    /* By hsa_ext_sampler_addressing_mode_t, whose first value leaves the choice to us. */
    static const uint32_t wraps[] = {HRR_ISA_CLAMP_TO_BORDER, HRR_ISA_CLAMP_TO_EDGE,
                                     HRR_ISA_CLAMP_TO_BORDER, HRR_ISA_REPEAT, HRR_ISA_MIRROR};

    memset(words, 0, HRR_ISA_SAMPLER_WORDS * sizeof *words);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t mode = sampler->address_mode[axis];

        words[0] |= wraps[mode < HRR_COUNT(wraps) ? mode : 0] << (3 * axis);
    }
    if (!sampler->normalized)
        words[0] |= 1U << 15;
    if (sampler->linear)
        words[2] = 1U << 20 | 1U << 22; /* when magnifying, and when minifying */
}

struct hrr_isa_filter hrr_isa_filter_read(const uint32_t words[4])
{
    return (struct hrr_isa_filter){.unnormalized = hrr_isa_bit(words[0], 15),
                                   .linear = hrr_isa_bit(words[2], 20),
                                   .wrap = {hrr_isa_bits(words[0], 2, 0),
                                            hrr_isa_bits(words[0], 5, 3),
                                            hrr_isa_bits(words[0], 8, 6)}};
}
