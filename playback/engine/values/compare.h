/* Binds the handles that a call returned, and compares its other outputs with the recorded ones. */
#pragma once

#include "playback/engine/call.h"

/* The status is the recorded one. A difference is reported, and is no failure. */
bool hrr_compare_outputs(struct hrr_replay_call *call);
