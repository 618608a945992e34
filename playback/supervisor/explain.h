/* Finds out whether data that differs is a result at all, and one that repeats. */
#pragma once

#include "playback/supervisor/run_group.h"

/* It may replace the user's pass with another, or add a suspicion to it. */
bool hrr_explain_mismatch(struct hrr_run_group *group, struct hrr_error *error);
