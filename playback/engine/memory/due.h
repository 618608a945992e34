/* Downloads that the recording lacks, since the program never waited for them through HIP. */
#pragma once

#include "model/api/box.h"
#include "playback/engine/memory/state.h"

/* The call queues a download that starts at a recorded address. */
bool hrr_due_expect(struct hrr_replay_call *call, uint64_t recorded);

bool hrr_due_is_expected(const struct hrr_replay_memory *memory, uint64_t recorded);

/* The recording has the bytes of this box, and so of the downloads that start in it. */
void hrr_due_settle(struct hrr_replay_memory *memory, const struct hrr_box *box);

/* Adds a doubt for each download that is still expected in a range. */
void hrr_due_report(const struct hrr_replay *replay, uint64_t start, uint64_t size);
