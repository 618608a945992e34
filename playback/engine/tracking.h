/* Tells the supervisor which calls and launches are under way, for it to name if the worker dies.
 */
#pragma once

#include "playback/engine/call.h"

void hrr_track_entry(const struct hrr_replay_call *call);

/* The call's arguments are whole, and it is about to be made. */
void hrr_track_rebuilt(struct hrr_replay_call *call);

void hrr_track_return(struct hrr_replay_call *call);
