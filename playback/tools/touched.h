/* Fills a snapshot on the software GPU, which shows each page before a kernel first touches it. */
#pragma once

#include "playback/tools/pieces.h"

void hrr_touched_start(struct hrr_snapshot *snapshot);
void hrr_touched_stop(const struct hrr_snapshot *snapshot);

/* Turns the pages so far into pieces, and forgets them. False without memory. */
bool hrr_touched_collect(struct hrr_snapshot *snapshot);

void hrr_touched_forget(void);
