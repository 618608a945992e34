#include "playback/engine/admission.h"

#include "common/log.h"
#include "model/obstacle.h"
#include "playback/engine/hip.h"
#include "playback/engine/values/callback.h"
#include "playback/options.h"

/* The failures that another machine, or another day, need not repeat. */
static const char *machine_failure(const struct hrr_replay_call *call)
{
    int32_t status = call->recorded_status;

    /* HIP 5 blames the current device where there is none at all. */
    if (status == HRR_HIP_INVALID_DEVICE && call->replay->recorded_device_count == 0)
        status = HRR_HIP_NO_DEVICE;
    switch (status) {
    case HRR_HIP_OUT_OF_MEMORY:
        return "that machine was out of memory";
    case HRR_HIP_NO_DEVICE:
        return "that machine had no GPU";
    case HRR_HIP_NO_BINARY_FOR_GPU:
        return "there was no code for that machine's GPU";
    case HRR_HIP_FILE_NOT_FOUND:
        return "a file was missing on that machine";
    case HRR_HIP_PEER_ACCESS_UNSUPPORTED:
        return "that machine's GPUs could not reach each other";
    default:
        return NULL;
    }
}

static bool admit_class(struct hrr_replay_call *call, const struct hrr_api_use *use)
{
    const struct hrr_function *function = call->function;
    struct hrr_obstacle obstacle = hrr_function_obstacle(function);

    if (obstacle.outlook == HRR_OUTLOOK_REFUSED)
        return use->takes_callback && function->replay_class == HRR_CLASS_UNREPLAYABLE
                   ? hrr_callback_admit(call, obstacle.reason)
                   : hrr_replay_refuse(call, "%s", obstacle.reason);
    if (obstacle.reason) {
        hrr_warn_once("%s is skipped, since %s", function->name, obstacle.reason);
        hrr_replay_note(call, HRR_SECTION_UNSEEN, "skipped: %s", obstacle.reason);
    } else if (function->replay_class != HRR_CLASS_NOOP) {
        return true;
    }
    call->outcome = HRR_OUTCOME_SKIPPED;
    return false;
}

bool hrr_admit(struct hrr_replay_call *call, const struct hrr_api_use *use)
{
    const char *excuse = machine_failure(call);

    /* It may never return, and the pass that the user asked for is yet to come. */
    if (!call->recorded->returned && hrr_report_pass(call->replay->report)->is_quiet) {
        call->outcome = HRR_OUTCOME_SKIPPED;
        return false;
    }
    if (use->dropped) {
        call->outcome = HRR_OUTCOME_DROPPED;
        hrr_replay_note(call, HRR_SECTION_CAVEAT, "left out, as --drop asked");
        return false;
    }
    if (!admit_class(call, use))
        return false;
    if (use->barred)
        return hrr_replay_refuse(call, "hrr cannot replay this function on this GPU architecture: "
                                       "replay on the recorded kind of GPU");
    if (!hrr_hip_has(call->number))
        return hrr_replay_refuse(call, "this runtime lacks it; choose another with --runtime");
    if (excuse && !(call->function->traits & HRR_TRAIT_LAST_ERROR))
        return hrr_replay_refuse(call, "%s", excuse);
    return true;
}
