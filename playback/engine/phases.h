/* The three phases of one call (playback/engine/call.h). Each call takes all three, whatever
 * happens. */
#pragma once

#include "playback/engine/call.h"

/* Fills in `call`. */
void hrr_phase_rebuild(struct hrr_replay_call *call, struct hrr_replay *replay,
                       struct hrr_lane *lane, const struct hrr_call *recorded);
void hrr_phase_invoke(struct hrr_replay_call *call);
void hrr_phase_compare(struct hrr_replay_call *call);
