/* What a node does: a copy of the call that said so, which clones of the node share. */
#pragma once

#include "model/graph/graph.h"

struct hrr_node_settings {
    size_t users;
    struct hrr_call call;
    const struct hrr_meaning *meaning;
    enum hrr_node_kind kind;
    bool captured;
    struct hrr_value items[]; /* and then their bytes */
};

/* With one user. NULL without memory. */
struct hrr_node_settings *hrr_node_settings_new(const struct hrr_call *call,
                                                const struct hrr_meaning *meaning);

struct hrr_node_settings *hrr_node_settings_share(struct hrr_node_settings *settings);
void hrr_node_settings_release(struct hrr_node_settings *settings);

/* The handle of the graph that a call gives to a child node. */
uint64_t hrr_node_child_of(const struct hrr_call *call, const struct hrr_meaning *meaning);
