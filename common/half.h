/* The 16-bit floating-point formats, as bit patterns. Subnormals are kept, and a NaN stays one. */
#pragma once

#include <stdint.h>

float hrr_half_to_float(uint16_t half);
float hrr_bfloat_to_float(uint16_t bfloat);
