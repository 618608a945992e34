/* What findings of HRR_SECTION_SUSPECT come to, once a pass is over. */
#pragma once

#include "playback/supervisor/run.h"

bool hrr_run_is_suspect(const struct hrr_run *run);

/* Whether any data, status or output was not as recorded. */
bool hrr_run_differs(const struct hrr_run *run);

/*
 * Excuses `run` if a suspicion in `source` came no later than its first difference, and gives it
 * each such suspicion as a doubt. `source` is the run itself, or one that shares its memory.
 */
void hrr_suspicion_weigh(struct hrr_run *run, const struct hrr_run *source);

void hrr_suspicion_clear(struct hrr_run *run);
