/* The shape of a matrix instruction: A is size x depth and B is depth x size, in each block. */
#pragma once

#include "softgpu/isa/instruction.h"

struct hrr_isa_shape {
    unsigned size;
    unsigned depth;
    unsigned blocks;
};

/* A matrix meaning's variant. */
#define SHAPE(size, depth, blocks) ((size) | (depth) << 8 | (blocks) << 16)

static inline struct hrr_isa_shape hrr_isa_shape(const struct hrr_isa_meaning *meaning)
{
    return (struct hrr_isa_shape){hrr_isa_bits(meaning->variant, 7, 0),
                                  hrr_isa_bits(meaning->variant, 15, 8), meaning->variant >> 16};
}
