/* Tells the supervisor which calls and launches are under way, for it to name if the worker dies.
 */
#pragma once

#include "playback/engine/call.h"

/* A count that only the thread with the turn changes needs no locked instruction. */
static inline void hrr_count_one(_Atomic uint64_t *count)
{
    hrr_progress_store(count, hrr_progress_load(count) + 1);
}

/* These two are all the tracking that a routine call needs. */
static inline void hrr_track_begin(struct hrr_activity *activity, const struct hrr_call *recorded,
                                   unsigned function)
{
    hrr_progress_store(&activity->index, recorded->index);
    atomic_store_explicit(&activity->function, function, memory_order_relaxed);
    atomic_store_explicit(&activity->in_flight, !recorded->returned, memory_order_relaxed);
    hrr_progress_store(&activity->node, HRR_NO_NODE);
    hrr_activity_mark(activity, true);
}

static inline void hrr_track_end(struct hrr_progress *progress, struct hrr_activity *activity,
                                 unsigned function, enum hrr_outcome outcome)
{
    progress->outcomes[function][outcome]++;
    hrr_count_one(&progress->calls);
    hrr_activity_mark(activity, false);
}

void hrr_track_entry(const struct hrr_replay_call *call);

/* The call's arguments are whole, and it is about to be made. */
void hrr_track_rebuilt(struct hrr_replay_call *call);

void hrr_track_return(struct hrr_replay_call *call);
