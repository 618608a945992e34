/* Comparing what the GPU wrote with what it wrote in the recording. For COMPARE. */
#pragma once

#include "playback/engine/memory/boxes.h"

/* Checks a `download` attachment. A mismatch is a finding, not a failure. */
bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_attachment *download,
                        const struct hrr_live_box *target);

/* Adds to `total` how bytes that lie at `offset` differ, within the user's tolerance. */
void hrr_check_bytes(struct hrr_replay_call *call, const void *expected, const void *actual,
                     size_t size, uint64_t offset, struct hrr_comparison *total);
