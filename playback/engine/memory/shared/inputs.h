/* The recorded changes that no replayed work has made are the CPU's. False is reported. */
#pragma once

#include "model/attachments.h"
#include "playback/engine/memory/shared/state.h"

/* Takes a change into the mirror, and makes the CPU's part of it. */
bool hrr_inputs_observe(struct hrr_replay_call *call, const struct hrr_attachment *change);

/*
 * Makes a change that the recording has yet to notice, since work may need it now. If work then
 * writes those bytes after reading them, they were its results, and another pass leaves them out.
 */
bool hrr_inputs_foresee(struct hrr_replay_call *call, const struct hrr_attachment *change);

/* After the last of a call's changes. */
void hrr_inputs_flush(struct hrr_shared *shared);

/* The GPU has faulted, perhaps on bytes that were foreseen. Any thread may call it. */
void hrr_inputs_doubt_foreseen(struct hrr_shared *shared);
