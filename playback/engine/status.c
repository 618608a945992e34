#include "playback/engine/status.h"

#include "common/array.h"
#include "model/api/type.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/options.h"

#include <stdio.h>

bool hrr_status_is_fault(int32_t status)
{
    return status == HRR_HIP_ILLEGAL_ADDRESS || status == HRR_HIP_ASSERT ||
           status == HRR_HIP_LAUNCH_FAILURE;
}

bool hrr_status_admit_work(struct hrr_replay_call *call, int32_t status)
{
    if (!hrr_status_is_fault(status))
        return true;
    hrr_replay_note(call, HRR_SECTION_FAULT, "the runtime reports a GPU fault: %s",
                    hrr_hip_status_name(status));
    return false;
}

static bool may_differ(const struct hrr_replay_call *call)
{
    const struct hrr_replay *replay = call->replay;
    uint32_t traits = call->function->traits;

    if (traits & HRR_TRAIT_MACHINE_RESULT)
        return true;
    if (traits & HRR_TRAIT_LAST_ERROR)
        return !replay->same_runtime || call->lane->last_error_differs;
    if (traits & HRR_TRAIT_POLL)
        return call->recorded_status == HRR_HIP_NOT_READY && call->result.status == HRR_HIP_SUCCESS;
    /* A program may ask about every GPU of its machine, and use one. */
    return (traits & HRR_TRAIT_LOCAL) &&
           (replay->maps_devices || replay->device_count != replay->recorded_device_count) &&
           (call->recorded_status == HRR_HIP_INVALID_DEVICE ||
            call->result.status == HRR_HIP_INVALID_DEVICE);
}

/* Each release loads code objects only up to some version. */
bool hrr_status_admit_code(struct hrr_replay_call *call, int32_t status)
{
    bool rejected = status == HRR_HIP_INVALID_IMAGE || status == HRR_HIP_NO_BINARY_FOR_GPU ||
                    status == HRR_HIP_INVALID_KERNEL_FILE || status == HRR_HIP_CODE_NOT_LOADED ||
                    status == HRR_HIP_INVALID_DEVICE_FUNCTION;

    if (!rejected || call->replay->same_runtime || call->recorded_status != HRR_HIP_SUCCESS)
        return true;
    return hrr_replay_refuse(call,
                             "this runtime cannot load the recorded code (%s): replay on the "
                             "recorded release, with --runtime",
                             hrr_hip_status_name(status));
}

static void report_difference(struct hrr_replay_call *call)
{
    const char *actual = hrr_hip_status_name(call->result.status);
    const char *expected = hrr_hip_status_name(call->recorded_status);
    const struct hrr_detail details[] = {{"expected", expected, 0}, {"actual", actual, 0}};
    char text[256];

    snprintf(text, sizeof text, "it gave %s, where the recording has %s%s", actual, expected,
             call->result.status == HRR_HIP_OUT_OF_MEMORY ? "; use a GPU with more free memory"
                                                          : "");
    hrr_replay_add(call, HRR_SECTION_DIVERGENCE, text, details, HRR_COUNT(details));
    call->outcome = HRR_OUTCOME_DIVERGED;
    /* Later calls need what this one should have made, or would meet what it should not have. */
    if (!call->replay->options->continue_on_error && !(call->function->traits & HRR_TRAIT_LOCAL))
        hrr_report_stop(call->replay->report);
}

bool hrr_status_judge(struct hrr_replay_call *call)
{
    if (!hrr_returns_status(call->signature))
        return call->recorded->returned;
    if (!hrr_status_admit_work(call, call->result.status) || !call->recorded->returned)
        return false;
    if (call->result.status == call->recorded_status)
        return true;
    if (hrr_status_admit_code(call, call->result.status) && !may_differ(call))
        report_difference(call);
    return false;
}

void hrr_status_follow(struct hrr_replay_call *call)
{
    struct hrr_own_calls now = hrr_hip_own_calls();
    struct hrr_lane *lane = call->lane;
    bool failed = call->recorded_status != HRR_HIP_SUCCESS;

    if (call->number == HRR_API_hipGetLastError && call->outcome == HRR_OUTCOME_REPLAYED)
        lane->last_error_differs = false;
    else if (call->outcome != HRR_OUTCOME_REPLAYED || now.failed != lane->own_calls.failed ||
             (failed && now.made != lane->own_calls.made) ||
             (hrr_returns_status(call->signature) && call->result.status != call->recorded_status))
        lane->last_error_differs = true;
    lane->own_calls = now;
}
