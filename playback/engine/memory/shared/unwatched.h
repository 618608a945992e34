/*
 * Host memory that capture saw no pointer to, and so did not watch. A kernel may still reach it, as
 * by an offset from another allocation. Only the software GPU can tell.
 */
#pragma once

#include "playback/engine/memory/shared/state.h"

/* For each new allocation. False is reported. */
bool hrr_unwatched_add(struct hrr_replay_call *call, const struct hrr_counterpart *allocation);

void hrr_unwatched_remove(const struct hrr_shared *shared,
                          const struct hrr_counterpart *allocation);

/* At the end: reports it if a kernel has touched any. */
void hrr_unwatched_report(const struct hrr_shared *shared);
