/*
 * Handles that the runtime gives in a list, as it does a graph's nodes. One release always lists
 * them in one order. Across releases, a handle that has a partner keeps it, and the rest pair by
 * position, with a caveat.
 */
#pragma once

#include "playback/engine/call.h"

/* COMPARE: binds a recorded list to `count` live handles. `is_whole` if it cannot be cut short. */
bool hrr_lists_pair(struct hrr_replay_call *call, unsigned kind, const struct hrr_value *recorded,
                    void *const *live, size_t count, bool is_whole);

/*
 * REBUILD, last: unbinds the nodes that will die with a graph or a node. Both runtimes reuse a dead
 * node's address, each for a node of its own choice, so that pair must not outlive it.
 */
bool hrr_lists_forget_dying(struct hrr_replay_call *call);
