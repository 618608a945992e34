/*
 * Keeps a graph from running short of a node. A refused call marks the graph that it would have
 * changed, the mark passes to clones and parents, and a marked graph is never made executable.
 */
#pragma once

#include "playback/engine/call.h"

struct hrr_graphs *hrr_graphs_new(void);

/* REBUILD, once the arguments are whole: refuses to instantiate or launch what is incomplete. */
bool hrr_graphs_admit(struct hrr_replay_call *call);

/* COMPARE, whatever became of the call. */
void hrr_graphs_follow(struct hrr_replay_call *call);
