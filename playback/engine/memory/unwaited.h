/* Results that the recording lacks, since the program never waited for them through HIP. */
#pragma once

#include "model/api/box.h"
#include "playback/engine/memory/state.h"

/* The call queues work that may write to this host allocation, so a check of it should follow. */
void hrr_unwaited_expect_check(const struct hrr_replay_call *call,
                               struct hrr_allocation *allocation);

/* The call queues a download that starts at a recorded address. */
bool hrr_unwaited_expect_download(struct hrr_replay_call *call, uint64_t recorded);

/* The recording has the bytes of this box, and so of the downloads that start in it. */
void hrr_unwaited_settle(struct hrr_replay_memory *memory, const struct hrr_box *box);

/* Adds a caveat for each result that is still expected: in an allocation that ends, or anywhere. */
void hrr_unwaited_report(const struct hrr_replay *replay, const struct hrr_allocation *allocation);
void hrr_unwaited_report_all(const struct hrr_replay *replay);
