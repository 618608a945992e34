/* gfx942's 8-bit floats. They have no infinity and no -0: the byte 0x80 is their one NaN. */
#pragma once

#include <stdint.h>

/* Each value is the format's number of fraction bits. */
enum hrr_isa_float8 {
    HRR_ISA_BF8 = 2,
    HRR_ISA_FP8 = 3,
};

float hrr_isa_float8_value(enum hrr_isa_float8 format, uint8_t bits);
