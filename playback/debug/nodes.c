#include "playback/debug/nodes.h"

bool hrr_nodes_start(struct hrr_replay *replay, struct hrr_error *error)
{
    (void)replay;
    (void)error;
    return true;
}

void hrr_nodes_follow(struct hrr_replay_call *call)
{
    (void)call;
}

bool hrr_nodes_launch(struct hrr_replay_call *call)
{
    hrr_replay_note(call, HRR_SECTION_CAVEAT,
                    "the graph ran as a whole, so the options did not reach its kernels");
    return hrr_replay_perform(call);
}
