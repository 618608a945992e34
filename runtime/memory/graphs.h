/*
 * What the model cannot know of graphs without the runtime. A program has many ways to come by the
 * handles of nodes that no call returned, so capture asks for them as the nodes are made.
 */
#pragma once

#include "runtime/memory/observer.h"

/* Makes the model's nodes hold what they do with host memory. */
void hrr_graph_uses_start(struct hrr_graphs *graphs);

/* Adds to the observation's use all that the nodes of its executable graph do. Takes the lock. */
void hrr_graph_uses_collect(struct hrr_observer *observer,
                            struct hrr_capture_observation *observation);

/* These ask the runtime, so the lock must not be held. */
uint64_t hrr_graph_newest_node(uint64_t stream);
bool hrr_graph_is_capturing(uint64_t stream);

/* After an operation has left the model: names the nodes of the graph that it copied, if any. */
void hrr_graph_reveal_copy(struct hrr_observer *observer, const struct hrr_operation *operation);
