/* Runs a graph node by node, so that the tools reach each of its kernels. */
#pragma once

#include "playback/engine/call.h"

/*
 * Takes a call that is not in the archive through all three phases, within `parent`, and returns
 * whether it ended as `made` says. Of `made`, it reads `api`, `device`, `returned` and the values.
 * Findings carry the parent's index, and `node`.
 */
typedef bool hrr_call_maker(struct hrr_replay_call *parent, const struct hrr_call *made,
                            uint64_t node);

/* Takes the place of hrr_replay_perform for a graph's launch. */
bool hrr_nodes_launch(struct hrr_replay_call *call, hrr_call_maker *make);
