/* --timing: a pair of events around each launch, read later so that streams stay busy. */
#pragma once

#include "playback/tools/launch.h"

struct hrr_stopwatch;

/* Call these just before and just after queueing the launch. NULL is reported. */
struct hrr_stopwatch *hrr_timing_start(const struct hrr_launch *launch);
void hrr_timing_stop(struct hrr_stopwatch *stopwatch, const struct hrr_launch *launch);

/* Reads every stopwatch that has finished. A device's reset would destroy their events. */
void hrr_timing_collect(void);

/* Puts a row for each kernel into the report. */
void hrr_timing_report(struct hrr_replay *replay);
