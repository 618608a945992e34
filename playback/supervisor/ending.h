/* Adds to a report what only the supervisor knows: how the worker ended, and how the program had.
 */
#pragma once

#include "playback/supervisor/run.h"

/* The worker has ended, or was never started. */
void hrr_ending_report(const struct hrr_job *job, struct hrr_run *run);
