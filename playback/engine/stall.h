/* Ends a replay that is blocked on a software GPU which cannot go on, as the recording was not. */
#pragma once

#include "playback/engine/call.h"

/* Starts a thread, unless the user has set a time limit or the GPU cannot tell. */
bool hrr_stall_watch(struct hrr_replay *replay, struct hrr_error *error);
