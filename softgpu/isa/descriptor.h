/*
 * Image and sampler descriptors, as ROCr builds them. We keep tiled images in rows too:
 * only image instructions touch them, and the rows fit in what ROCr allocates.
 */
#pragma once

#include "softgpu/isa/texel.h"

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

/* Returns false if the words describe an image that we lack. */
bool hrr_isa_surface_read(unsigned generation, const uint32_t words[8],
                          struct hrr_isa_surface *surface);

/* The same, for the format in the last word of a buffer's descriptor. */
bool hrr_isa_buffer_format_read(unsigned generation, uint32_t word,
                                struct hrr_isa_texel_format *format);

struct hrr_isa_filter hrr_isa_filter_read(const uint32_t words[4]);
