/* Runs a kernel as the tools need it, and tells them of each step (playback/engine/tool.h). */
#pragma once

#include "playback/engine/launch/launch.h"

/* Takes the place of hrr_replay_perform for a call that runs a kernel. */
bool hrr_launch_run(struct hrr_replay_call *call);

/* Queues it, and tracks or awaits it as it needs. A tool may do so again, once it has finished. */
bool hrr_launch_run_once(struct hrr_launch *launch);
