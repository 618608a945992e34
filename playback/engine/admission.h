/* Whether a call is to be made at all. */
#pragma once

#include "playback/engine/apis.h"

/* On false the call's outcome is set, and the report says why if that matters. */
bool hrr_admit(struct hrr_replay_call *call, const struct hrr_api_use *use);
