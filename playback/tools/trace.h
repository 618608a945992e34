/* The lines of --trace-kernels and --hash-launches. Each is on stdout when its function returns. */
#pragma once

#include "playback/tools/snapshot.h"

void hrr_trace_launch(const struct hrr_launch *launch);

/* For a snapshot that has ended. Pointers in it become the recorded ones, so this comes last. */
void hrr_trace_changes(struct hrr_snapshot *snapshot);
