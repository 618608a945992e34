/* Bit counting that scalar and vector instructions share. A search that finds nothing gives -1. */
#pragma once

#include <stdint.h>

static inline uint64_t hrr_isa_low_bits(uint64_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline uint32_t hrr_isa_lowest_one(uint64_t value)
{
    return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX;
}

/* Counts from the top of a value of `width` bits. */
static inline uint32_t hrr_isa_highest_one(uint64_t value, unsigned width)
{
    return value ? (uint32_t)__builtin_clzll(value << (64 - width)) : UINT32_MAX;
}

/* The same, for the first bit that differs from the sign. */
static inline uint32_t hrr_isa_highest_unlike_sign(int64_t value, unsigned width)
{
    return hrr_isa_highest_one((uint64_t)(value < 0 ? ~value : value), width);
}

static inline uint64_t hrr_isa_reverse_bits(uint64_t value, unsigned width)
{
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value) >> (64 - width);
}
