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
