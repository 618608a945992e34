/* Tells when a replay that has no time limit would wait for ever, as the recording did not. */
#pragma once

#include "playback/supervisor/run.h"

/* Whether a worker is blocked on its GPU, and no other can still end that wait. */
bool hrr_job_is_stalled(struct hrr_job *job, double now);
