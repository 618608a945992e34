/* What each graph does with host memory when it is launched. A zeroed set is empty. */
#pragma once

#include "common/map.h"
#include "runtime/memory/use.h"

struct hrr_graph_uses {
    struct hrr_map graphs; /* graphs and executable graphs, by handle */
    struct hrr_map owners; /* the graph of each node whose handle the program has seen */
};

/* Whether hrr_graph_uses_follow() wants to hear of calls with this effect. */
bool hrr_graph_uses_wants(unsigned effect);

/* Follows a call that succeeded. `use` is that of the node which it adds or sets. */
void hrr_graph_uses_follow(struct hrr_graph_uses *uses, const struct hrr_capture_call *call,
                           const struct hrr_use *use);

/* Replaces what a node does. `node` is 0 if its handle is not known. */
void hrr_graph_uses_set(struct hrr_graph_uses *uses, uint64_t graph, uint64_t node,
                        const struct hrr_use *use);

void hrr_graph_uses_destroy(struct hrr_graph_uses *uses, uint64_t graph);

/* Adds to `use` all that a graph's nodes do. */
void hrr_graph_uses_collect(const struct hrr_graph_uses *uses, uint64_t graph, struct hrr_use *use);
