/* Checks that the runtime starts each kernel that it is asked to. Only the software GPU can tell.
 */
#pragma once

#include "playback/engine/call.h"

/* INVOKE, once the runtime has been called. */
void hrr_dispatches_count_launch(const struct hrr_replay_call *call);

/* COMPARE, for a call that ended as recorded. */
void hrr_dispatches_count_graph(struct hrr_replay_call *call);

/* Once the devices have been waited for. */
void hrr_dispatches_check(struct hrr_replay *replay);
