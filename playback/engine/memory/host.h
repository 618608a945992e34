/* Acts on the attachments that are about host memory (docs/notes.md), but for uploads. */
#pragma once

#include "playback/engine/memory/state.h"

/* The runtime is loaded, and no call has been made. False is reported. */
bool hrr_host_start(struct hrr_replay *replay);

/* REBUILD: lets earlier work finish, and makes the CPU's writes. */
bool hrr_host_enter(struct hrr_replay_call *call);

/* INVOKE, first, for a call that has `memory`: gives work that the call waits for what that needs
 * from the CPU. */
bool hrr_host_release_work(struct hrr_replay_call *call);

/* INVOKE, last, for a call that keeps the turn, whether or not the call was made. */
void hrr_host_invoked(struct hrr_replay_call *call);

/* COMPARE: takes in the results, and if `checks`, compares them with this run's. */
bool hrr_host_return(struct hrr_replay_call *call, bool checks);

/* The last call is over, and the devices are idle. */
void hrr_host_finish(struct hrr_replay *replay);
