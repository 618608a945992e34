#include "playback/engine/routine.h"

#include "playback/engine/apis.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/operations.h"
#include "playback/engine/status.h"
#include "playback/engine/tracking.h"
#include "playback/engine/values/repeat.h"
#include "playback/options.h"

void hrr_routine_learn(const struct hrr_replay_call *call)
{
    struct hrr_repeat *repeat = call->repeat;

    /* Other processes wait for the time of each call. */
    repeat->is_routine = call->replay->apis[call->recorded->api_index].may_be_routine &&
                         !call->replay->ranks && !call->replay->options->verbose &&
                         repeat->has_image && call->outcome == HRR_OUTCOME_REPLAYED &&
                         call->recorded_status == HRR_HIP_SUCCESS &&
                         call->result.status == HRR_HIP_SUCCESS;
    if (!repeat->is_routine)
        return;
    repeat->after = repeat->live;
    repeat->caller = call->lane->caller;
    repeat->call = *call;
    repeat->call.operation = &call->replay->operations->none;
    repeat->call.memory = NULL;
}

struct hrr_repeat *hrr_routine_find(const struct hrr_replay *replay, const struct hrr_lane *lane,
                                    const struct hrr_call *recorded)
{
    struct hrr_repeat *repeat =
        hrr_repeat_table_find(lane->repeats, recorded, hrr_handles_generation(replay->handles));

    return repeat && repeat->is_routine && recorded->index != replay->options->stop_at ? repeat
                                                                                       : NULL;
}

/* By words, since a wider load of what the runtime has just stored would stall. */
static bool outputs_match(const struct hrr_repeat *repeat)
{
    for (size_t i = repeat->first_word; i < repeat->end_word; i++) {
        if (repeat->live.words[i] != repeat->after.words[i])
            return false;
    }
    return true;
}

bool hrr_routine_make(struct hrr_repeat *repeat, const struct hrr_call *recorded)
{
    struct hrr_replay_call *call = &repeat->call;
    struct hrr_lane *lane = call->lane;

    call->recorded = recorded;
    repeat->live = repeat->before;
    if (call->function->effect == HRR_EFFECT_CONFIGURE_LAUNCH)
        lane->caller = repeat->caller;
    hrr_track_begin(lane->activity, recorded, call->number);
    hrr_hip_invoke(call->number, call->arguments, &call->result);
    if (call->result.status != HRR_HIP_SUCCESS || !outputs_match(repeat))
        return false;
    hrr_track_end(call->replay->progress, lane->activity, call->number, HRR_OUTCOME_REPLAYED);
    /* A call that succeeds can only bring the last error back into step. */
    if (lane->last_error_differs)
        hrr_status_follow(call);
    return true;
}
