/* Marks the watched bytes that replayed work has read and written. False is reported. */
#pragma once

#include "playback/engine/memory/shared/state.h"

/* Takes all that the GPU has done since the last time for `work`'s. */
bool hrr_accesses_collect(struct hrr_replay_call *call, struct hrr_work *work);

/* The same for work that has stalled since the last time, and so only polls. */
bool hrr_accesses_collect_polls(struct hrr_replay_call *call, struct hrr_work *work);

/* What its original wrote counts as written, even if it was replaced or dropped. */
bool hrr_accesses_recall(struct hrr_replay_call *call, struct hrr_work *work);

/* A box that the work writes, perhaps by the CPU. One that `is_copied` is checked apart from it. */
bool hrr_accesses_write(struct hrr_replay_call *call, struct hrr_work *work,
                        const struct hrr_box *box, bool is_copied);
