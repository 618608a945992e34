/* Comparing what the GPU wrote with what it wrote in the recording. For COMPARE. */
#pragma once

#include "playback/memory/boxes.h"

/* Checks a `download` attachment. A mismatch is a finding, not a failure. */
bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_value *download,
                        const struct hrr_live_box *target);

/*
 * Checks part of an allocation against its mirror. A pass counts as `checked` bytes, or not at all
 * if that is 0.
 */
bool hrr_check_mirror(struct hrr_replay_call *call, struct hrr_allocation *allocation,
                      const struct hrr_box *part, uint64_t checked);

/* Before a write of the CPU's: adds a caveat if a kernel got there first, unseen by capture. */
bool hrr_check_untouched(struct hrr_replay_call *call, const struct hrr_live_box *target);

/* The call queues work that may write to this host allocation, so a check of it should follow. */
void hrr_check_expect(const struct hrr_replay_call *call, struct hrr_allocation *allocation);

/* The allocation or the recording ends. Adds a caveat if a check is still expected. */
void hrr_check_miss(const struct hrr_replay *replay, const struct hrr_allocation *allocation);
