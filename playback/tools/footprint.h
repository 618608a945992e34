/* Exactly which bytes some work touched. It takes no lock. A zeroed footprint is empty. */
#pragma once

#include "common/map.h"

struct hrr_footprint {
    struct hrr_map pages; /* a bit for each byte */
    uint64_t recent_address;
    uint64_t *recent;
};

/* False without memory. */
bool hrr_footprint_add(struct hrr_footprint *footprint, uint64_t address, uint64_t size);

bool hrr_footprint_has(const struct hrr_footprint *footprint, uint64_t address);

/* Visits each run of bytes in order, until `visit` returns false. False also without memory. */
bool hrr_footprint_visit(const struct hrr_footprint *footprint,
                         bool (*visit)(uint64_t address, uint64_t size, void *context),
                         void *context);

void hrr_footprint_free(struct hrr_footprint *footprint);
