/* The addresses that a recording's device memory had, gathered before any call is made. */
#pragma once

#include "common/range_map.h"
#include "playback/engine/call.h"

enum hrr_extent_flag {
    /* Allocations share its pages, or a pool hands it out, so it is mapped as one. */
    HRR_EXTENT_WHOLE = 1 << 0,
};

struct hrr_plan {
    /* The pages of allocations, joined where they overlap. Each number holds the flags above. */
    struct hrr_range_map extents;
    /* Addresses that were shared with other processes, which placed memory cannot be. */
    struct hrr_range_map exported;
};

/* Reads up to the last allocation. Damage only ends the plan: replay reports it on getting there.
 */
bool hrr_plan_make(struct hrr_plan *plan, const struct hrr_replay *replay, struct hrr_error *error);
void hrr_plan_free(struct hrr_plan *plan);

/* Whether placed memory can stand in for what a call with this `allocated` attachment made. */
bool hrr_plan_suits(const struct hrr_function *function, const struct hrr_value *allocated);
