/* Arithmetic on sizes and addresses. */
#pragma once

#include <stdint.h>

/* The host's page, which on x86-64 has one size. */
#define HRR_PAGE UINT64_C(4096)

/* `unit` is a power of two. */
static inline uint64_t hrr_round_down(uint64_t number, uint64_t unit)
{
    return number & ~(unit - 1);
}

static inline uint64_t hrr_round_up(uint64_t number, uint64_t unit)
{
    return hrr_round_down(number + unit - 1, unit);
}

static inline uint64_t hrr_lesser(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static inline uint64_t hrr_greater(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

/* The bytes from `address` to the end of its page. */
static inline uint64_t hrr_rest_of_page(const void *address)
{
    return HRR_PAGE - (uintptr_t)address % HRR_PAGE;
}
