#include "playback/worker/tracking.h"

#include "common/log.h"
#include "playback/hip.h"
#include "playback/kernel_name.h"
#include "playback/options.h"
#include "playback/worker/lane.h"

#include <inttypes.h>

static bool launches(const struct hrr_replay_call *call)
{
    return call->function->effect == HRR_EFFECT_LAUNCH ||
           call->function->effect == HRR_EFFECT_LAUNCH_GRAPH;
}

/* A count that only the thread with the turn changes needs no locked instruction. */
static void count_one(_Atomic uint64_t *count)
{
    hrr_progress_store(count, hrr_progress_load(count) + 1);
}

void hrr_track_entry(const struct hrr_replay_call *call)
{
    struct hrr_activity *activity = call->lane->activity;
    const struct hrr_call *recorded = call->recorded;

    if (!call->parent) {
        hrr_progress_store(&activity->index, recorded->index);
        atomic_store_explicit(&activity->function, call->number, memory_order_relaxed);
        atomic_store_explicit(&activity->in_flight, !recorded->returned, memory_order_relaxed);
    }
    hrr_progress_store(&activity->node, call->node);
    hrr_progress_store(&activity->kernel, 0);
    hrr_activity_mark(activity, true);
    if (call->replay->options->verbose && !call->parent)
        hrr_log_info("call %" PRIu64 ", thread %u: %s", recorded->index, recorded->thread,
                     recorded->api);
}

void hrr_track_rebuilt(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;
    struct hrr_launch_record *record;

    if (!launches(call) || call->recorded_status != HRR_HIP_SUCCESS)
        return;
    hrr_progress_store(&call->lane->activity->kernel, call->kernel);
    record = &progress->recent[progress->recent_count++ % HRR_PROGRESS_LAUNCHES];
    progress->pending_forgotten |= record->pending;
    *record = (struct hrr_launch_record){
        .index = hrr_progress_load(&call->lane->activity->index),
        .node = call->node,
        .kernel = call->kernel,
        .stream = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_STREAM), 0),
        .pending = true,
    };
    if (!call->parent)
        count_one(&progress->launches);
    if (call->replay->options->verbose && call->kernel)
        hrr_log_info("  launches %s", hrr_kernel_name_of(call->replay->process, call->kernel).text);
}

/* With several devices a wait says too little, and their launches stay pending. */
static void settle_launches(const struct hrr_replay_call *call)
{
    bool whole_device = call->function->effect == HRR_EFFECT_WAIT_DEVICE;
    uint64_t stream = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_STREAM), 0);

    if (call->replay->device_count > 1 && stream == 0)
        return;
    if (whole_device)
        call->replay->progress->pending_forgotten = false;
    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        struct hrr_launch_record *launch = &call->replay->progress->recent[i];

        if (launch->index < call->recorded->index && (whole_device || launch->stream == stream))
            launch->pending = false;
    }
}

void hrr_track_return(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;
    unsigned effect = call->function->effect;

    if (call->parent)
        return;
    if ((effect == HRR_EFFECT_WAIT_DEVICE || effect == HRR_EFFECT_WAIT_STREAM) &&
        call->outcome == HRR_OUTCOME_REPLAYED && call->result.status == HRR_HIP_SUCCESS)
        settle_launches(call);
    progress->outcomes[call->number][call->outcome]++;
    count_one(&progress->calls);
    hrr_activity_mark(call->lane->activity, false);
}
