/* Tells the supervisor for how long the software GPU has had nothing that it can get on with. */
#pragma once

#include "playback/engine/call.h"

/* Starts a thread, unless the GPU cannot tell. */
bool hrr_stall_watch(struct hrr_replay *replay, struct hrr_error *error);
