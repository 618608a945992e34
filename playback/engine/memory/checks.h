/* Comparing what the GPU wrote with what it wrote in the recording. For COMPARE. */
#pragma once

#include "playback/engine/memory/boxes.h"

/* Checks a `download` attachment. A mismatch is a finding, not a failure. */
bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_value *download,
                        const struct hrr_live_box *target);

/*
 * Checks part of an allocation against its mirror. A pass counts as `checked` bytes, or not at all
 * if that is 0.
 */
bool hrr_check_mirror(struct hrr_replay_call *call, struct hrr_allocation *allocation,
                      const struct hrr_box *part, uint64_t checked);

/* Whether a box with no gaps holds just what its mirror does, in this run. It reports nothing. */
bool hrr_check_untouched(struct hrr_replay_call *call, const struct hrr_live_box *target,
                         bool *untouched);
