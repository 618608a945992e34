/* Follows workers until they end, and ends those that must not go on. */
#pragma once

#include "playback/supervisor/run.h"

/* How long queued work may take after the last call, if no watchdog or wall limit says. */
#define HRR_DRAIN_SECONDS 60

/* A clock that never goes back. */
double hrr_seconds(void);

/* From here on, Ctrl-C and SIGTERM wait for hrr_watch(). Call it before starting a worker. */
void hrr_watch_prepare(void);

/* Returns once none of the job's workers is running. */
void hrr_watch(struct hrr_job *job);
