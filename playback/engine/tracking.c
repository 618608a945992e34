#include "playback/engine/tracking.h"

#include "common/log.h"
#include "model/api/leaves.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/launch/launch.h"
#include "playback/engine/launch/wait.h"
#include "playback/kernel_name.h"
#include "playback/options.h"

#include <inttypes.h>

/* Stands for a stream that only a wait for the whole device is known to cover. */
#define UNKNOWN_STREAM UINT64_MAX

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
    hrr_activity_mark(activity, true);
    if (call->replay->options->verbose && !call->parent)
        hrr_log_info("call %" PRIu64 ", thread %u: %s", recorded->index, recorded->thread,
                     recorded->api);
}

/* The recorded stream. Threads share the name of their default streams, so it tells nothing. */
static uint64_t stream_of(const struct hrr_replay_call *call)
{
    const struct hrr_value *named = hrr_replay_recorded(call, HRR_ROLE_STREAM);
    uint64_t stream = hrr_value_number(named, 0);

    if (stream == HRR_STREAM_PER_THREAD || (stream == 0 && call->function->per_thread) ||
        (!named && launches(call)))
        return UNKNOWN_STREAM;
    return stream;
}

static void remember_launch(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;
    struct hrr_launch_record *record =
        &progress->recent[progress->recent_count++ % HRR_PROGRESS_LAUNCHES];

    if (record->pending) {
        bool mixed = progress->pending_forgotten && progress->forgotten.stream != record->stream;

        progress->pending_forgotten = true;
        progress->forgotten = *record;
        if (mixed)
            progress->forgotten.stream = UNKNOWN_STREAM;
    }
    *record = (struct hrr_launch_record){
        .index = hrr_progress_load(&call->lane->activity->index),
        .node = call->node,
        .kernel = call->kernel,
        .stream = stream_of(call),
        .pending = true,
    };
}

void hrr_track_rebuilt(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;

    if (!launches(call) || call->recorded_status != HRR_HIP_SUCCESS)
        return;
    /* A captured launch runs nothing until its graph is launched. */
    if (progress->captures == 0 || !hrr_stream_is_capturing(hrr_call_stream(call)))
        remember_launch(call);
    if (!call->parent)
        count_one(&progress->launches);
    if (call->replay->options->verbose && call->kernel)
        hrr_log_info("  launches %s", hrr_kernel_name_of(call->replay->process, call->kernel).text);
}

/* A copy to the host waits for its stream only if it also reads from the device. */
static bool waits(const struct hrr_replay_call *call)
{
    const struct hrr_call *recorded = call->recorded;
    unsigned effect = call->function->effect;

    if (effect == HRR_EFFECT_COPY)
        return hrr_replay_copy_blocks(call) && hrr_value_find(&recorded->after, "download") &&
               !hrr_value_find(&recorded->before, "upload");
    return effect == HRR_EFFECT_WAIT_DEVICE || effect == HRR_EFFECT_WAIT_STREAM;
}

/* With several devices a wait says too little, unless it names a stream. */
static bool covers(const struct hrr_replay_call *wait, uint64_t stream,
                   const struct hrr_launch_record *launch)
{
    if (launch->index >= wait->recorded->index ||
        (wait->replay->device_count > 1 && stream < HRR_STREAM_PER_THREAD))
        return false;
    return wait->function->effect == HRR_EFFECT_WAIT_DEVICE ||
           (stream != UNKNOWN_STREAM && launch->stream == stream);
}

static void settle_launches(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;
    uint64_t stream = stream_of(call);

    if (covers(call, stream, &progress->forgotten))
        progress->pending_forgotten = false;
    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        if (covers(call, stream, &progress->recent[i]))
            progress->recent[i].pending = false;
    }
}

static void follow_success(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;

    if (call->function->effect == HRR_EFFECT_BEGIN_CAPTURE)
        progress->captures++;
    else if (call->function->effect == HRR_EFFECT_END_CAPTURE && progress->captures > 0)
        progress->captures--;
    else if (waits(call))
        settle_launches(call);
}

void hrr_track_return(const struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;

    if (call->parent)
        return;
    if (call->outcome == HRR_OUTCOME_REPLAYED && call->result.status == HRR_HIP_SUCCESS)
        follow_success(call);
    progress->outcomes[call->number][call->outcome]++;
    count_one(&progress->calls);
    hrr_activity_mark(call->lane->activity, false);
}
