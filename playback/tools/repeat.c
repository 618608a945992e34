/* --repeat: runs each launch again from the same memory, and says if the results differ. */
#include "playback/engine/lane.h"
#include "playback/engine/launch/run.h"
#include "playback/engine/launch/snapshot.h"
#include "playback/kernel_name.h"

#include <inttypes.h>

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->repeat != HRR_OPTION_UNSET;
}

static uint64_t runs_of(const struct hrr_event *event)
{
    return event->launch->is_filtered_out ? 1 : event->replay->options->repeat;
}

static bool plan(const struct hrr_event *event)
{
    if (runs_of(event) > 1)
        hrr_launch_need(event->launch, HRR_NEED_CHANGES);
    return true;
}

static bool repeat(const struct hrr_event *event)
{
    struct hrr_launch *launch = event->launch;
    uint64_t different = 0;

    while (launch->runs < runs_of(event) && !hrr_report_stopped(event->replay->report)) {
        bool is_same = true;

        hrr_activity_mark(event->call->lane->activity, true);
        if (!hrr_snapshot_restore(launch->snapshot) || !hrr_launch_run_once(launch) ||
            !hrr_snapshot_compare(launch->snapshot, &is_same))
            return false;
        different += !is_same;
    }
    if (different > 0)
        hrr_replay_note(
            event->call, HRR_SECTION_CAVEAT,
            "%" PRIu64 " of %" PRIu64
            " runs of %s gave another result than the first: --check-races looks for the cause",
            different, runs_of(event),
            hrr_kernel_name_of(event->replay->process, event->call->kernel).text);
    return true;
}

const struct hrr_tool hrr_repeat_tool = {
    .is_wanted = is_wanted,
    .on = {[HRR_ON_PLAN_LAUNCH] = plan, [HRR_ON_LAUNCHED] = repeat},
};
