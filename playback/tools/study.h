/* Makes a launch with what the options ask for around it. */
#pragma once

#include "common/memory_check.h"
#include "playback/tools/launch.h"

/* `watcher` is as in struct hrr_snapshot. The result is that of hrr_replay_perform. */
bool hrr_study_launch(const struct hrr_launch *launch, const struct hrr_memory_check *watcher);

/* A kernel has faulted. If it is the one to isolate, writes its archive. */
void hrr_study_fault(const struct hrr_gpu_fault *fault);

/* Whether the launch to isolate has been reached. */
bool hrr_study_has_isolated(void);

/* Whether --kernel-filter has let a launch through. */
bool hrr_study_has_matched(void);
