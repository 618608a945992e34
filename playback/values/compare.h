/* Binds the handles that a call returned, and compares its other outputs with the recorded ones. */
#pragma once

#include "playback/call.h"

/* The status is the recorded one. A difference is reported, and is no failure. */
bool hrr_compare_outputs(struct hrr_replay_call *call);

/* Pairs a recorded list of handles with `count` live ones. */
bool hrr_compare_handle_list(struct hrr_replay_call *call, unsigned kind,
                             const struct hrr_value *recorded, void *const *live, size_t count);
