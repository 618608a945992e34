/* Device addresses: ordinary user-space ones that the CPU cannot read, new in each run. */
#pragma once

#include "common/arithmetic.h"

#include <stdbool.h>
#include <stdint.h>

#define HRR_HUGE_PAGE (UINT64_C(2) << 20)

/* No allocation is larger, so sums of sizes and addresses cannot wrap around. */
#define HRR_LARGEST_SIZE (UINT64_C(1) << 44)

/* For an address that is known to be the CPU's. */
static inline void *hrr_host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/*
 * Takes addresses from an arena, so that allocations need no mapping each. An unused page follows
 * whole pages, and other sizes, which must be multiples of 256, lie side by side. What was given
 * back last is taken first, as on hardware. Returns 0 if there are none.
 */
uint64_t hrr_addresses_take(uint64_t size);
void hrr_addresses_give_back(uint64_t address, uint64_t size);

/* Reserves whole pages outside the arenas, at `hint` if it is free. Returns 0 on failure. */
uint64_t hrr_addresses_reserve(uint64_t size, uint64_t alignment, uint64_t hint);
void hrr_addresses_release(uint64_t address, uint64_t size);
