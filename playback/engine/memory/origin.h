/* Where an allocation came from, and where it lies in this run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_allocation_origin {
    uint64_t live; /* its first byte */
    uint64_t recorded;
    uint64_t size;
    uint64_t index;  /* of the call that made it, or HRR_NO_CALL */
    const char *api; /* of that call, or NULL */
    bool host;       /* the CPU can read it */
};

/*
 * Hears, in COMPARE, of memory that kernels can reach as it comes and goes: each allocation, import
 * and mapping, at the address that kernels use. Work queued before a stream's release may still
 * run.
 */
typedef void hrr_allocation_observer(const struct hrr_allocation_origin *origin, bool is_live,
                                     void *context);
