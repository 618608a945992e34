/* Comparing what the GPU wrote with what it wrote in the recording. For COMPARE. */
#pragma once

#include "playback/engine/memory/boxes.h"
#include "playback/engine/memory/piece.h"

/* Checks a `download` attachment. A mismatch is a finding, not a failure. */
bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_attachment *download,
                        const struct hrr_live_box *target);

/* Adds to `total` how a piece differs, beyond the user's tolerance and bytes that nothing wrote. */
void hrr_check_piece(struct hrr_replay_call *call, const struct hrr_result_piece *piece,
                     struct hrr_comparison *total);
