/* Runs a graph node by node, so that the options reach each of its kernels. */
#pragma once

#include "playback/engine/call.h"

bool hrr_nodes_start(struct hrr_replay *replay, struct hrr_error *error);

/* Every recorded call comes here, in the order of the returns. */
void hrr_nodes_follow(struct hrr_replay_call *call);

/* Takes the place of hrr_replay_perform for a graph's launch. */
bool hrr_nodes_launch(struct hrr_replay_call *call);
