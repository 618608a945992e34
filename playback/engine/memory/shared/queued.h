/* Runs one piece of work at a time, so that what the GPU touches can be put down to it. */
#pragma once

#include "common/memory_check.h"
#include "playback/engine/memory/shared/state.h"

/* REBUILD: whether the call's work can count as part of the last, with no wait in between. */
bool hrr_queued_joins(const struct hrr_replay_call *call);

/* REBUILD: the call's work, which is about to be queued. NULL is reported. */
struct hrr_work *hrr_queued_add(struct hrr_replay_call *call, bool joins);

/* The work has been queued on a live stream, or if `stream` is NULL, it is over or was left out. */
void hrr_queued_made(struct hrr_replay_call *call, struct hrr_work *work, void *const *stream);

/* COMPARE. False is reported. */
bool hrr_queued_returned(struct hrr_replay_call *call, struct hrr_work *work);

/*
 * Waits until all the work has finished, or can go no further, and marks what it has touched.
 * False is reported.
 */
bool hrr_queued_drain(struct hrr_replay_call *call, enum hrr_gpu_state *state);

/* Whether the call waits for work that has not finished, and that waits for the CPU. */
bool hrr_queued_awaits_cpu(const struct hrr_replay_call *call);

/* Takes out the next finished work that the program knows to be over, or with `any`, the next. */
struct hrr_work *hrr_queued_take(struct hrr_shared *shared, bool any);
void hrr_queued_free(struct hrr_shared *shared, struct hrr_work *work);

/* Before the runtime ends a device's events. */
void hrr_queued_forget_markers(struct hrr_shared *shared);
