/* The supervisor's half of --compare: pairs the launches of two logs, and judges each pair. */
#pragma once

#include "playback/supervisor/run.h"

/* Adds what it finds to the report of the first run of `job`. Both jobs have been replayed. */
bool hrr_launch_pairs_compare(const struct hrr_job *job, const struct hrr_job *other,
                              struct hrr_error *error);
