/* Pairs each IPC import with its export, in another process, by the hash of the recorded handle. */
#pragma once

#include "playback/engine/call.h"

/* COMPARE: gives the other ranks this run's handle. */
bool hrr_token_publish(struct hrr_replay_call *call);

/* REBUILD: puts the exporter's handle among the arguments, or refuses the call. */
bool hrr_token_fetch(struct hrr_replay_call *call);
