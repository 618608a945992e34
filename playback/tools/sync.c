/* --sync-after-launch and --sync-after-event */
#include "playback/engine/launch/wait.h"

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->sync_after_launch || replay->options->sync_after_event;
}

static bool wait_after_call(const struct hrr_event *event)
{
    return !event->replay->options->sync_after_event ||
           (event->call->function->traits & HRR_TRAIT_LOCAL) || hrr_wait_for_device(event->call);
}

const struct hrr_tool hrr_sync_tool = {
    .is_wanted = is_wanted,
    .needs = HRR_NEED_WAIT,
    .on = {[HRR_ON_AFTER_CALL] = wait_after_call},
};
