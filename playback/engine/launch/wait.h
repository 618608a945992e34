/* Replay's own waits and copies. None of them disturbs a stream capture. */
#pragma once

#include "playback/engine/hip.h"
#include "playback/engine/launch/launch.h"

bool hrr_wait_for_stream(struct hrr_replay_call *call, void *stream);

/* These two do nothing while any stream is capturing, since they would spoil its graph. */
bool hrr_wait_for_device(struct hrr_replay_call *call);
bool hrr_wait_for_all_devices(struct hrr_replay_call *call);

/* Copies between any two kinds of memory on the launch's stream, and waits. */
bool hrr_wait_for_copy(const struct hrr_launch *launch, void *to, const void *from, size_t size);
