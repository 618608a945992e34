/*
 * Writes one launch as an ordinary archive: a checkpoint of what its snapshot holds, the launch, a
 * wait, and downloads of what the kernel wrote.
 */
#pragma once

#include "playback/engine/launch/snapshot.h"

struct hrr_isolate;

/* Just before the launch. Of these three, it alone may call HIP if the snapshot has a watcher. */
struct hrr_isolate *hrr_isolate_new(const struct hrr_snapshot *snapshot, struct hrr_error *error);

/*
 * Writes all up to the start of the wait, which is a whole archive of a launch that faults.
 * `nearby` is a live address whose allocation must be there, touched or not; 0 for none.
 */
bool hrr_isolate_begin(struct hrr_isolate *isolate, uint64_t nearby, struct hrr_error *error);

/* Adds the checks if the snapshot has ended, and frees `isolate`. */
bool hrr_isolate_end(struct hrr_isolate *isolate, bool has_finished, struct hrr_error *error);
