#include "playback/engine/phases.h"

#include "api/type.h"
#include "generated/hrr_playback.h"
#include "playback/engine/admission.h"
#include "playback/engine/code/code.h"
#include "playback/engine/graphs.h"
#include "playback/engine/lane.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/status.h"
#include "playback/engine/tracking.h"
#include "playback/engine/values/compare.h"
#include "playback/engine/values/handle_lists.h"
#include "playback/engine/values/rebuild.h"
#include "playback/options.h"
#include "playback/tools/debug.h"

#include <hrr/archive.h>
#include <sched.h>
#include <unistd.h>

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
    return call->arguments && hrr_replay_memory_before(call) && hrr_admit(call, use) &&
           hrr_rebuild_arguments(call) && hrr_graphs_admit(call) && hrr_replay_memory_rebuilt(call);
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
    rebuild(call, &replay->apis[recorded->api_index]);
}

/* The program went on to rely on work that it had seen finish. */
static void poll_until_ready(struct hrr_replay_call *call)
{
    enum {
        EAGER_POLLS = 100,
        PAUSE_US = 100
    };

    for (unsigned polls = 0; call->result.status == HRR_HIP_NOT_READY; polls++) {
        if (hrr_report_stopped(call->replay->report)) {
            give_up(call);
            return;
        }
        if (polls < EAGER_POLLS)
            sched_yield();
        else
            usleep(PAUSE_US);
        /* HIP 7 keeps the error of an earlier try. */
        call->lane->last_error_differs = true;
        hrr_replay_invoke(call);
    }
}

bool hrr_replay_perform(struct hrr_replay_call *call)
{
    unsigned hook = call->function->replay_hook;

    if (!(hook ? hrr_replay_hooks[hook](call) : hrr_replay_memory_invoke(call)))
        return false;
    if ((call->function->traits & HRR_TRAIT_POLL) && call->recorded->returned &&
        call->recorded_status == HRR_HIP_SUCCESS)
        poll_until_ready(call);
    return true;
}

void hrr_phase_invoke(struct hrr_replay_call *call)
{
    call->phase = HRR_PHASE_INVOKE;
    if (is_alive(call) &&
        !(call->replay->debug ? hrr_debug_invoke(call) : hrr_replay_perform(call)))
        give_up(call);
}

static void compare(struct hrr_replay_call *call)
{
    call->phase = HRR_PHASE_COMPARE;
    if (!is_alive(call) || !hrr_status_judge(call)) {
        hrr_replay_memory_abandon(call);
    } else if (hrr_replay_memory_after(call) && hrr_compare_outputs(call)) {
        hrr_code_after(call);
    } else {
        give_up(call);
    }
    hrr_graphs_follow(call);
    if (call->replay->debug)
        hrr_debug_returned(call);
    hrr_track_return(call);
}

void hrr_phase_compare(struct hrr_replay_call *call)
{
    compare(call);
    hrr_status_follow(call);
    hrr_arena_reset(&call->lane->scratch);
    if (call->recorded->index == call->replay->options->stop_at) {
        hrr_replay_note(call, HRR_SECTION_CAVEAT, "replay stopped here, as --stop-at asked");
        hrr_report_stop(call->replay->report);
    }
}

bool hrr_replay_make(struct hrr_replay_call *parent, const struct hrr_call *made, uint64_t node)
{
    struct hrr_api_use use = hrr_api_use_of(parent->replay, made->api);
    struct hrr_replay_call call = {.replay = parent->replay,
                                   .lane = parent->lane,
                                   .recorded = made,
                                   .parent = parent,
                                   .node = node};
    bool moves = made->device != parent->recorded->device;

    if (use.number < 0)
        return hrr_replay_refuse(parent, "it needs %s, which this hrr does not know", made->api);
    hrr_replay_await_return(parent);
    if (moves)
        HRR_HIP(hipSetDevice, made->device);
    rebuild(&call, &use);
    hrr_phase_invoke(&call);
    compare(&call);
    if (moves)
        HRR_HIP(hipSetDevice, parent->recorded->device);
    return is_alive(&call);
}
