/* Stands in for a host callback, from its note: checks what it found, and writes what it left. */
#pragma once

#include "playback/engine/memory/shared/state.h"

/* REBUILD, once the work before it has finished. */
bool hrr_callback_stand_in(struct hrr_replay_call *call, struct hrr_work *work, uint64_t number);
