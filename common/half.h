/*
 * The 16-bit floating-point formats, as bit patterns. Narrowing rounds to nearest, ties to even,
 * whatever the thread's rounding mode. Subnormals are kept, and a NaN stays a NaN.
 */
#pragma once

#include <stdint.h>

float hrr_half_to_float(uint16_t half);
uint16_t hrr_half_from_float(float value);

float hrr_bfloat_to_float(uint16_t bfloat);
uint16_t hrr_bfloat_from_float(float value);
