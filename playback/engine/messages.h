/*
 * Compares what kernels print with what they printed in the recording or, if that does not say, in
 * the quiet pass before. Each printf is one message, and their order is free, since waves race.
 */
#pragma once

#include "playback/engine/call.h"

/* Once the runtime is loaded. */
void hrr_messages_start(struct hrr_replay *replay);

/* From COMPARE, for a call that has an effect. */
void hrr_messages_expect(struct hrr_replay_call *call);

/* Once all queued work is over. */
void hrr_messages_compare(struct hrr_replay *replay);
