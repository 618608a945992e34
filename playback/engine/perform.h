#pragma once

#include "playback/engine/call.h"

/* All of an undisturbed INVOKE: the hook, or the call as memory makes it, and a poll's wait. */
bool hrr_replay_perform(struct hrr_replay_call *call);
