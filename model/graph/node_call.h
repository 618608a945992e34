/* The stream call that does what one node of a graph does, as if the archive held it. */
#pragma once

#include "model/graph/graph.h"

#define HRR_NODE_CALL_ITEMS 16

/* It points into itself and into the node, so it must not be moved. */
struct hrr_node_call {
    struct hrr_call call; /* its `api` is NULL for a node with nothing to do */
    struct hrr_value inputs[HRR_NODE_CALL_ITEMS];
    struct hrr_value config[HRR_NODE_CALL_ITEMS];
};

/*
 * The node's content must be its call. `stream` is a recorded handle, and `is_stub` says whether
 * the node's kernel is named by a host stub. Returns false if no such call exists.
 */
bool hrr_node_call_make(struct hrr_node_call *made, const struct hrr_release *release,
                        const struct hrr_graph_node *node, bool is_stub, uint64_t stream);
