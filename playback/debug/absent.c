#include "playback/debug/debug.h"
#include "playback/options.h"

bool hrr_debug_start(struct hrr_replay *replay, struct hrr_error *error)
{
    const struct hrr_replay_options *options = replay->options;

    if (options->check_memory || options->sync_after_launch || options->sync_after_event ||
        options->hash_launches || options->trace_kernels || options->timing || options->output ||
        options->repeat != HRR_OPTION_UNSET)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "this build has no debugging options");
    return true;
}

bool hrr_debug_invoke(struct hrr_replay_call *call)
{
    return hrr_replay_perform(call);
}

void hrr_debug_returned(struct hrr_replay_call *call)
{
    (void)call;
}

void hrr_debug_finish(struct hrr_replay *replay)
{
    (void)replay;
}

void hrr_debug_fault(struct hrr_replay *replay, const struct hrr_gpu_fault *fault,
                     struct hrr_fault_origin *origin)
{
    (void)replay;
    (void)fault;
    (void)origin;
}
