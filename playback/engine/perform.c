#include "playback/engine/perform.h"

#include "generated/hrr_playback.h"
#include "playback/engine/dispatches.h"
#include "playback/engine/lane.h"
#include "playback/engine/memory/memory.h"

#include <sched.h>
#include <unistd.h>

/* The program went on to rely on work that it had seen finish. */
static bool poll_until_ready(struct hrr_replay_call *call)
{
    enum {
        EAGER_POLLS = 100,
        PAUSE_US = 100
    };

    for (unsigned polls = 0; call->result.status == HRR_HIP_NOT_READY; polls++) {
        if (hrr_report_stopped(call->replay->report))
            return false;
        if (polls < EAGER_POLLS)
            sched_yield();
        else
            usleep(PAUSE_US);
        /* HIP 7 keeps the error of an earlier try. */
        call->lane->last_error_differs = true;
        hrr_replay_invoke(call);
    }
    return true;
}

bool hrr_replay_perform(struct hrr_replay_call *call)
{
    unsigned hook = call->function->replay_hook;

    if (!(hook ? hrr_replay_hooks[hook](call) : hrr_replay_memory_invoke(call)))
        return false;
    hrr_dispatches_count_launch(call);
    if ((call->function->traits & HRR_TRAIT_POLL) && call->recorded->returned &&
        call->recorded_status == HRR_HIP_SUCCESS)
        return poll_until_ready(call);
    return true;
}
