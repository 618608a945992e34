#include "playback/engine/phases.h"

#include "model/api/type.h"
#include "playback/engine/admission.h"
#include "playback/engine/code/code.h"
#include "playback/engine/dispatches.h"
#include "playback/engine/handles.h"
#include "playback/engine/lane.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/messages.h"
#include "playback/engine/operations.h"
#include "playback/engine/routine.h"
#include "playback/engine/status.h"
#include "playback/engine/tracking.h"
#include "playback/engine/values/compare.h"
#include "playback/engine/values/handle_lists.h"
#include "playback/engine/values/rebuild.h"
#include "playback/engine/values/repeat.h"
#include "playback/options.h"

#include "playback/engine/launch/nodes.h"
#include "playback/engine/launch/run.h"
#include "playback/engine/memory/copies.h"
#include "playback/engine/memory/host.h"
#include "playback/engine/perform.h"
#include <hrr/archive.h>

static bool is_alive(const struct hrr_replay_call *call)
{
    return call->outcome == HRR_OUTCOME_REPLAYED || call->outcome == HRR_OUTCOME_STUBBED;
}

/* Whatever gave the call up has reported why, and has often set a better outcome. */
static void give_up(struct hrr_replay_call *call)
{
    if (is_alive(call))
        call->outcome = HRR_OUTCOME_SKIPPED;
}

static bool rebuild_arguments(struct hrr_replay_call *call, const struct hrr_api_use *use)
{
    call->arguments = hrr_replay_scratch(call, call->signature->arguments->size);
    return hrr_operations_enter(call) && call->arguments && hrr_replay_memory_before(call) &&
           hrr_admit(call, use) && hrr_rebuild_arguments(call, use->plain_parameters) &&
           hrr_operations_admit(call) && hrr_replay_memory_rebuilt(call);
}

static void rebuild(struct hrr_replay_call *call, const struct hrr_api_use *use)
{
    call->number = (unsigned)use->number;
    call->function = &hrr_functions[call->number];
    call->signature = &call->replay->release->signatures[call->number];
    if (hrr_returns_status(call->signature))
        call->recorded_status = (int32_t)hrr_value_number(&call->recorded->result, 0);
    hrr_track_entry(call);
    if (!rebuild_arguments(call, use) || !hrr_lists_forget_dying(call)) {
        give_up(call);
        return;
    }
    hrr_rebuild_release_handles(call);
    hrr_track_rebuilt(call);
}

void hrr_phase_rebuild(struct hrr_replay_call *call, struct hrr_replay *replay,
                       struct hrr_lane *lane, const struct hrr_call *recorded)
{
    *call = (struct hrr_replay_call){.replay = replay, .lane = lane, .recorded = recorded};
    /* Tools see and change whatever they like. */
    if (!replay->tools)
        call->repeat = hrr_repeat_table_take(&lane->repeats, recorded,
                                             hrr_handles_generation(replay->handles));
    rebuild(call, &replay->apis[recorded->api_index]);
}

static hrr_call_maker make;

/* A call that failed in the recording, or that is being captured, runs no kernel. */
static bool perform_for_tools(struct hrr_replay_call *call)
{
    if (!hrr_operation_runs_kernels(call->operation) || call->recorded_status != HRR_HIP_SUCCESS ||
        call->operation->order.captured)
        return hrr_replay_perform(call);
    return call->operation->kind == HRR_WORK_KERNEL ? hrr_launch_run(call)
                                                    : hrr_nodes_launch(call, make);
}

static bool invoke_for_tools(struct hrr_replay_call *call)
{
    struct hrr_event event = {.call = call};

    if (!hrr_tools_notify(HRR_ON_BEFORE_CALL, event) || !hrr_launch_follow(call) ||
        !perform_for_tools(call))
        return false;
    if ((call->function->effect == HRR_EFFECT_COPY || call->function->effect == HRR_EFFECT_FILL) &&
        call->result.status == HRR_HIP_SUCCESS && !call->operation->order.captured)
        hrr_copies_tell_tools(call);
    return hrr_tools_notify(HRR_ON_AFTER_CALL, event);
}

void hrr_phase_invoke(struct hrr_replay_call *call)
{
    call->phase = HRR_PHASE_INVOKE;
    if (is_alive(call) &&
        !((!call->memory || hrr_host_release_work(call)) &&
          (call->replay->tools ? invoke_for_tools(call) : hrr_replay_perform(call))))
        give_up(call);
    if (call->keeps_turn)
        hrr_host_invoked(call);
}

static void compare(struct hrr_replay_call *call)
{
    call->phase = HRR_PHASE_COMPARE;
    hrr_operations_leave(call);
    if (!is_alive(call) || !hrr_status_judge(call)) {
        hrr_replay_memory_abandon(call);
    } else if (hrr_replay_memory_after(call) && hrr_compare_outputs(call)) {
        hrr_code_after(call);
        hrr_dispatches_count_graph(call);
    } else {
        give_up(call);
    }
    if (call->replay->tools)
        hrr_tools_notify(HRR_ON_RETURN, (struct hrr_event){.call = call});
    hrr_track_return(call);
    hrr_operations_end(call);
}

void hrr_phase_compare(struct hrr_replay_call *call)
{
    compare(call);
    if (call->function->effect)
        hrr_messages_expect(call);
    hrr_status_follow(call);
    if (call->repeat)
        hrr_routine_learn(call);
    hrr_arena_reset(&call->lane->scratch);
    if (call->recorded->index == call->replay->options->stop_at) {
        hrr_replay_note(call, HRR_SECTION_CAVEAT, "replay stopped here, as --stop-at asked");
        hrr_report_stop(call->replay->report);
    }
}

static bool make(struct hrr_replay_call *parent, const struct hrr_call *made, uint64_t node)
{
    struct hrr_api_use use = hrr_api_use_of(parent->replay, made->api);
    struct hrr_replay_call call = {.replay = parent->replay,
                                   .lane = parent->lane,
                                   .recorded = made,
                                   .parent = parent,
                                   .node = node};
    bool moves = made->device != parent->recorded->device;

    if (use.number < 0)
        return hrr_replay_refuse(
            parent,
            "it needs %s, which this hrr does not know: use the release of hrr that recorded it",
            made->api);
    hrr_lane_await_return(parent->lane);
    if (moves)
        HRR_HIP(hipSetDevice, made->device);
    rebuild(&call, &use);
    hrr_phase_invoke(&call);
    compare(&call);
    if (moves)
        HRR_HIP(hipSetDevice, parent->recorded->device);
    return is_alive(&call);
}
