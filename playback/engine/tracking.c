#include "playback/engine/tracking.h"

#include "common/log.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/operations.h"
#include "playback/kernel_name.h"
#include "playback/options.h"

#include <inttypes.h>

void hrr_track_entry(const struct hrr_replay_call *call)
{
    struct hrr_activity *activity = call->lane->activity;
    const struct hrr_call *recorded = call->recorded;

    if (call->parent) {
        hrr_progress_store(&activity->node, call->node);
        hrr_activity_mark(activity, true);
        return;
    }
    hrr_track_begin(activity, recorded, call->number);
    if (call->replay->options->verbose)
        hrr_log_info("call %" PRIu64 ", thread %u: %s", recorded->index, recorded->thread,
                     recorded->api);
}

static void forget_launch(struct hrr_replay_call *call, struct hrr_ticket ticket)
{
    call->replay->progress->pending_forgotten = true;
    if (ticket.queue && !hrr_clock_add(&call->replay->operations->forgotten, ticket))
        hrr_replay_fail_memory(call);
}

static void remember_launch(struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;
    struct hrr_launch_record *record =
        &progress->recent[progress->recent_count++ % HRR_PROGRESS_LAUNCHES];

    if (record->pending)
        forget_launch(call, record->ticket);
    *record = (struct hrr_launch_record){
        .index = hrr_progress_load(&call->lane->activity->index),
        .node = call->node,
        .kernel = call->kernel,
        .pending = true,
    };
}

void hrr_track_rebuilt(struct hrr_replay_call *call)
{
    struct hrr_progress *progress = call->replay->progress;

    if (!hrr_operation_runs_kernels(call->operation) || call->recorded_status != HRR_HIP_SUCCESS)
        return;
    /* A captured launch runs nothing until its graph is launched. */
    if (!call->operation->order.captured)
        remember_launch(call);
    if (!call->parent)
        hrr_count_one(&progress->launches);
    if (call->replay->options->verbose && call->kernel)
        hrr_log_info("  launches %s", hrr_kernel_name_of(call->replay->process, call->kernel).text);
}

/* A launch has its ticket only now, and shares it with its nodes, which may fill the ring. */
static void give_tickets(struct hrr_replay_call *call)
{
    struct hrr_launch_record *recent = call->replay->progress->recent;
    size_t count = 0;

    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++) {
        if (recent[i].pending && recent[i].index == call->recorded->index) {
            recent[i].ticket = call->operation->order.ticket;
            count++;
        }
    }
    if (count == HRR_PROGRESS_LAUNCHES)
        forget_launch(call, call->operation->order.ticket);
}

static void settle_launches(const struct hrr_replay *replay)
{
    const struct hrr_streams *streams = &replay->operations->model.streams;
    struct hrr_progress *progress = replay->progress;

    hrr_streams_prune(streams, &replay->operations->forgotten);
    progress->pending_forgotten = replay->operations->forgotten.count > 0;
    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++)
        progress->recent[i].pending &= !hrr_streams_is_over(streams, progress->recent[i].ticket);
}

void hrr_track_return(struct hrr_replay_call *call)
{
    if (call->parent)
        return;
    if (hrr_operation_runs_kernels(call->operation))
        give_tickets(call);
    else if (call->operation->waits && call->outcome == HRR_OUTCOME_REPLAYED &&
             call->result.status == HRR_HIP_SUCCESS)
        settle_launches(call->replay);
    hrr_track_end(call->replay->progress, call->lane->activity, call->number, call->outcome);
}
