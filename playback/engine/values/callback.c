#include "playback/engine/values/callback.h"

#include "playback/engine/hip.h"
#include "playback/options.h"

bool hrr_callback_admit(struct hrr_replay_call *call, const char *reason)
{
    if (call->outcome == HRR_OUTCOME_STUBBED)
        return true;
    if (!call->replay->options->stub_callbacks)
        return hrr_replay_refuse(call, "%s; --stub-callbacks replays it as an empty one", reason);
    call->outcome = HRR_OUTCOME_STUBBED;
    if (call->recorded_status == HRR_HIP_SUCCESS)
        hrr_replay_note(call, HRR_SECTION_CAVEAT,
                        "an empty function stood in for the recorded program's callback, so its "
                        "other effects were not replayed");
    return true;
}

void hrr_callback_stub(void)
{
}
