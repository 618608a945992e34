/*
 * Writes one launch as an ordinary archive, of a program that allocates and uploads the
 * snapshot, launches, waits, and downloads what the kernel wrote. The addresses that it "recorded"
 * are this replay's live ones. Nothing here makes a HIP call.
 */
#pragma once

#include "playback/engine/launch/snapshot.h"

struct hrr_isolate;

/*
 * Writes all up to the start of the wait, which is a whole archive of a launch that faults.
 * `nearby` is an address whose allocation must be there, touched or not; 0 for none.
 */
struct hrr_isolate *hrr_isolate_begin(const struct hrr_snapshot *snapshot, uint64_t nearby,
                                      struct hrr_error *error);

/* Adds the checks if the snapshot has ended, and frees `isolate`. */
bool hrr_isolate_end(struct hrr_isolate *isolate, bool has_finished, struct hrr_error *error);
