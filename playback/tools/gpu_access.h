/* The replay's memory and handles, as a checkpoint reaches them. */
#pragma once

#include "model/checkpoint/checkpoint.h"
#include "playback/engine/tool.h"

struct hrr_gpu_access hrr_replay_gpu_access(struct hrr_replay *replay);

/* Waits for the devices whose bits are set, and leaves the current one as it was. */
bool hrr_replay_await_idle(const struct hrr_replay *replay, uint64_t devices,
                           struct hrr_error *error);
