/* --trace-kernels */
#include "playback/engine/launch/launch.h"

#include <inttypes.h>

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->trace_kernels;
}

static bool trace(const struct hrr_event *event)
{
    const struct hrr_launch *launch = event->launch;

    if (!launch->is_filtered_out)
        hrr_launch_print(launch,
                         "grid (%u, %u, %u) block (%u, %u, %u) shared %" PRIu64 " device %d",
                         hrr_launch_blocks(launch, 0), hrr_launch_blocks(launch, 1),
                         hrr_launch_blocks(launch, 2), launch->geometry.block[0],
                         launch->geometry.block[1], launch->geometry.block[2],
                         launch->geometry.shared_bytes, event->call->recorded->device);
    return true;
}

const struct hrr_tool hrr_trace_kernels_tool = {
    .is_wanted = is_wanted,
    .on = {[HRR_ON_PLAN_LAUNCH] = trace},
};
