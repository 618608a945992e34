/*
 * Image and sampler descriptors. Images are always linear. Device libraries read some fields of
 * a descriptor themselves, so the interpreter builds the words and the runtime only stores them.
 */
#pragma once

#include "softgpu/isa/texel.h"

#define HRR_ISA_IMAGE_WORDS 12
#define HRR_ISA_SAMPLER_WORDS 8
#define HRR_ISA_IMAGE_MAX_SIDE 16384
#define HRR_ISA_IMAGE_MAX_DEPTH 8192

/* The enumerations here have the values of HSA's image extension. */
struct hrr_isa_image {
    uint64_t address;
    uint32_t geometry;      /* hsa_ext_image_geometry_t */
    uint32_t channel_order; /* hsa_ext_image_channel_order_t */
    uint32_t channel_type;  /* hsa_ext_image_channel_type_t */
    uint32_t width;
    uint32_t height;    /* 0 or 1 if the geometry has none */
    uint32_t depth;     /* or the number of layers; 0 or 1 if the geometry has neither */
    uint32_t row_pitch; /* in bytes. A slice or layer takes `height` rows */
};

struct hrr_isa_sampler {
    bool normalized;
    bool linear;
    uint32_t address_mode[3]; /* hsa_ext_sampler_addressing_mode_t */
};

/* The bytes in one element, or 0 if the format is not supported. */
uint32_t hrr_isa_image_element_size(uint32_t channel_order, uint32_t channel_type);

/* Returns false if the format or the geometry is not supported. */
bool hrr_isa_image_encode(const struct hrr_isa_image *image, uint32_t words[HRR_ISA_IMAGE_WORDS]);

void hrr_isa_sampler_encode(const struct hrr_isa_sampler *sampler,
                            uint32_t words[HRR_ISA_SAMPLER_WORDS]);

/* The rest is how instructions read them. */

enum hrr_isa_wrap {
    HRR_ISA_REPEAT = 0,
    HRR_ISA_MIRROR = 1,
    HRR_ISA_CLAMP_TO_EDGE = 2,
    HRR_ISA_CLAMP_TO_BORDER = 6,
};

struct hrr_isa_surface {
    uint64_t address;
    struct hrr_isa_texel_format format;
    uint32_t dimensions; /* not counting layers */
    bool is_array;
    uint32_t size[3]; /* the last is the depth or the number of layers */
    uint32_t row_pitch;
};

struct hrr_isa_filter {
    bool unnormalized;
    bool linear;
    enum hrr_isa_wrap wrap[3];
};

/* Returns false if the words are not an image descriptor of ours. */
bool hrr_isa_surface_read(const uint32_t words[8], struct hrr_isa_surface *surface);

struct hrr_isa_filter hrr_isa_filter_read(const uint32_t words[4]);
