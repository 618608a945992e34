/*
 * Runs each recorded thread's calls on a thread of its own, in the recorded order.
 *
 * Entries and returns form one sequence, and a single turn passes along it. Only the thread that
 * has the turn touches the schedule, so there is no lock. A call that nothing overlapped keeps the
 * turn throughout: one recorded thread replays with no copy and no system call.
 */
#pragma once

#include "playback/engine/call.h"

/* Returns once every call is over, or replay was stopped. Failures are in the report. */
void hrr_schedule_run(struct hrr_replay *replay);
