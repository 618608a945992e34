/*
 * The memory of one launch, before and after it. On the software GPU that is the pages which the
 * kernel touches. Elsewhere it is all that its arguments and globals lead to, pointer by pointer.
 *
 * There is one snapshot at a time, and no other kernel may run during it.
 */
#pragma once

#include "playback/engine/launch/pieces.h"

/* The software GPU, or NULL if snapshots are to follow pointers. */
const struct hrr_memory_check *hrr_snapshot_watcher(const struct hrr_replay *replay);

/* Call it just before the launch, and hrr_snapshot_free even if it fails. */
bool hrr_snapshot_begin(struct hrr_snapshot *snapshot, const struct hrr_launch *launch);

/* Completes `before` in all pieces. It makes no HIP call, so it suits a fault. False: no memory. */
bool hrr_snapshot_gather(struct hrr_snapshot *snapshot);

/* The launch has finished: gathers, and reads `after`. */
bool hrr_snapshot_end(struct hrr_snapshot *snapshot);

/* Puts back what the launch changed. */
bool hrr_snapshot_restore(const struct hrr_snapshot *snapshot);

/* Sets `*is_same` to whether memory now holds `after`. */
bool hrr_snapshot_compare(const struct hrr_snapshot *snapshot, bool *is_same);

void hrr_snapshot_free(struct hrr_snapshot *snapshot);
