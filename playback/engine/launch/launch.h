/* A kernel launch, in one shape for all the functions that make one. */
#pragma once

#include "playback/engine/operations.h"
#include "playback/engine/tool.h"

struct hrr_launch {
    struct hrr_replay_call *call;
    struct hrr_position position;
    const struct hrr_value *kernel; /* its note */
    void *stream;                   /* live */
    struct hrr_geometry geometry;
    /* Packed, with live addresses. They last as long as the call. */
    const uint8_t *arguments;
    size_t argument_size;

    struct hrr_dispatch *dispatch;
    enum hrr_launch_need needs;
    bool is_stalled;               /* it has not finished, and waits for a later call */
    bool is_filtered_out;          /* by --kernel-filter */
    uint64_t runs;                 /* how often it has been queued */
    struct hrr_snapshot *snapshot; /* if it needs one */
};

/* Every call comes here in INVOKE, since a legacy launch takes its arguments from earlier ones. */
bool hrr_launch_follow(struct hrr_replay_call *call);

/* For a call in INVOKE whose effect is a launch. */
bool hrr_launch_read(struct hrr_launch *launch, struct hrr_replay_call *call);

/* Puts a line about the launch on stdout, at once. */
void hrr_launch_print(const struct hrr_launch *launch, const char *format, ...) HRR_PRINTF(2, 3);

static inline void hrr_launch_need(struct hrr_launch *launch, enum hrr_launch_need need)
{
    if (need > launch->needs)
        launch->needs = need;
}

static inline uint32_t hrr_launch_blocks(const struct hrr_launch *launch, size_t axis)
{
    uint64_t side = launch->geometry.block[axis];

    return side ? (uint32_t)((launch->geometry.work_items[axis] + side - 1) / side) : 0;
}
