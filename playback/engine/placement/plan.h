/* The addresses that a recording's memory had, gathered before any call is made. */
#pragma once

#include "common/map.h"
#include "common/range_map.h"
#include "model/attachments.h"
#include "playback/engine/call.h"

/* ROCr takes device memory from the driver in aligned frames of this size, and divides them. */
#define HRR_FRAME (UINT64_C(2) << 20)

enum hrr_steering {
    HRR_STEER_NOTHING, /* a graph's, or the program's own */
    HRR_STEER_DEVICE,
    HRR_STEER_POOLED, /* device memory, made in a stream's order */
    HRR_STEER_PINNED,
    HRR_STEER_MANAGED,
    HRR_STEER_RESERVED, /* addresses alone */
};

struct hrr_planned_global {
    char *name;
    uint64_t address;
};

struct hrr_address_plan {
    /* All that allocations touched, joined: device memory's frames, and other memory's pages. */
    struct hrr_range_map extents;
    /* The pages that only one device's pools ever used, joined where allocations overlap. */
    struct hrr_range_map pooled;
    /* Frames that held two owners' memory at once, and so were not ROCr's to divide. */
    struct hrr_map crowded;
    /* Addresses that were shared with other processes. */
    struct hrr_map exported;
    struct hrr_planned_global *globals;
    size_t global_count;
    size_t global_capacity;
};

/* Damage only ends the plan: replay reports it on getting there. */
bool hrr_address_plan_make(struct hrr_address_plan *plan, const struct hrr_replay *replay,
                           struct hrr_error *error);

/* What a call of this function made, by its `allocated` attachment. */
enum hrr_steering hrr_steering_of(const struct hrr_function *function,
                                  const struct hrr_attachment *allocated);
