/*
 * Changes in host memory that the recording could not put down to the CPU or the GPU. Replay gives
 * its own GPU the chance to make them. It makes one itself only if the GPU has finished and left
 * the bytes alone, or if the replay has stalled, as when a kernel spins on a flag. Both are
 * caveats.
 *
 * A thread of its own watches for stalls. The functions are for REBUILD and COMPARE.
 */
#pragma once

#include "playback/engine/memory/boxes.h"
#include "playback/engine/memory/change.h"

struct hrr_uncertain *hrr_uncertain_new(struct hrr_replay *replay);

/* Keeps a change until it is settled. A shared one is taken into the mirror. */
bool hrr_uncertain_add(struct hrr_replay_call *call, enum hrr_change_kind kind,
                       const struct hrr_live_box *change);

/* A call has started or ended, so the replay has not stalled. */
void hrr_uncertain_touch(struct hrr_uncertain *uncertain);

/*
 * Settles the changes of one kind before new work is queued. It waits until the GPU has made them,
 * `is_idle` says that it has finished, or the replay has stalled.
 */
void hrr_uncertain_settle(struct hrr_replay_call *call, enum hrr_change_kind kind,
                          bool (*is_idle)(const struct hrr_replay_call *call));

/*
 * Settles the changes in an allocation that the GPU has finished with. Returns how many of its
 * bytes replay has written in the GPU's place since the last time.
 */
uint64_t hrr_uncertain_conclude(struct hrr_replay_call *call,
                                const struct hrr_allocation *allocation);

/* Drops the changes that overlap a live range. */
void hrr_uncertain_forget(struct hrr_uncertain *uncertain, uint64_t live, uint64_t size);

/* Drops the call's changes of the kind HRR_CHANGE_RESULT. */
void hrr_uncertain_return(struct hrr_replay_call *call);
