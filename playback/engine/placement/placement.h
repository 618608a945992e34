/*
 * Brings memory back to its recorded address, so that a pointer works however the program hid it.
 * The runtime's real allocators run, and we steer the addresses that they take. The caller must
 * still compare each pointer that comes back. Any thread may call these.
 */
#pragma once

#include "playback/engine/placement/plan.h"
#include "playback/engine/placement/pools.h"

struct hrr_placement {
    struct hrr_address_plan plan;
    struct hrr_pools pools;
};

/* Before the runtime is loaded. If the addresses are taken, it starts the process again. */
struct hrr_placement *hrr_placement_new(const struct hrr_replay *replay, struct hrr_error *error);

/* Steers what this thread allocates between the two to `address`. */
void hrr_placement_begin(struct hrr_placement *placement, enum hrr_steering kind, uint64_t address,
                         uint64_t size);
void hrr_placement_end(void);
