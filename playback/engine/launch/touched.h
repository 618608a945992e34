/* Fills a snapshot on the software GPU, which shows each page before a kernel first touches it. */
#pragma once

#include "playback/engine/launch/pieces.h"

/* For the bridge's `watch`, with the snapshot as its context. */
void hrr_touched_add(const struct hrr_touch *touch, void *context);

/* Turns the pages so far into pieces, and forgets them. False without memory. */
bool hrr_touched_collect(struct hrr_snapshot *snapshot);

void hrr_touched_forget(struct hrr_snapshot *snapshot);
