/*
 * Memory that is made and ended in a stream's order. Which address a real pool gives depends on
 * how far the GPU has got, so these calls are not made. Instead each extent that the recording's
 * pools used is one ordinary allocation, its stock, and events order the reuse of its parts.
 *
 * Any thread may call these.
 */
#pragma once

#include "playback/engine/placement/plan.h"

#include <pthread.h>

struct hrr_pools {
    pthread_mutex_t lock;
    const struct hrr_range_map *extents; /* the plan's */
    struct hrr_range_map stocks;
};

struct hrr_pooled {
    uint64_t address;
    uint64_t size;
    bool is_ordered; /* by `stream`. hipFree may end such memory too */
    void *stream;
};

/* False if the memory cannot be had at that address. */
bool hrr_pools_take(struct hrr_pools *pools, const struct hrr_pooled *memory, int device);

void hrr_pools_give_back(struct hrr_pools *pools, const struct hrr_pooled *memory);

/* The first byte of the allocation that holds `address`, or 0. */
uint64_t hrr_pools_start_of(struct hrr_pools *pools, uint64_t address);

/* Frees the stocks in this range that are not in use. Returns whether there were any. */
bool hrr_pools_trim(struct hrr_pools *pools, uint64_t start, uint64_t size);

/* Frees all that a device has. */
void hrr_pools_reset(struct hrr_pools *pools, int device);
