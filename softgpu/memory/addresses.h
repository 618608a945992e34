/* Addresses, which the CPU and the GPUs share. */
#pragma once

#include "common/arithmetic.h"

#include <stdbool.h>

/* No allocation is larger, so sums of sizes and addresses cannot wrap around. */
#define HRR_LARGEST_SIZE (UINT64_C(1) << 44)

struct hrr_extent {
    uint64_t start;
    uint64_t end;
};

static inline struct hrr_extent hrr_extent_overlap(struct hrr_extent first,
                                                   struct hrr_extent second)
{
    return (struct hrr_extent){hrr_greater(first.start, second.start),
                               hrr_lesser(first.end, second.end)};
}

/* For an address that is known to be the CPU's. */
static inline void *hrr_host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}
