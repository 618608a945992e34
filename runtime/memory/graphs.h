/*
 * What each graph does with host memory when it is launched. A zeroed set is empty.
 *
 * The runtime is asked for a graph's nodes, since a program has many ways to come by their handles.
 * So each function takes `lock` itself, and only while it does not ask.
 */
#pragma once

#include "common/map.h"
#include "runtime/memory/use.h"

struct hrr_graph_uses {
    /*
     * The use of each node that has one. It stays until another node gets the handle, since asking
     * for the nodes of a graph that is about to be destroyed would crash if that graph is not
     * valid.
     */
    struct hrr_map nodes;
    struct hrr_map execs;
};

/* Replaces what a node does. It must hear of every new node that could use memory. */
void hrr_graph_uses_set(struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t node,
                        const struct hrr_use *use);

/* Whether hrr_graph_uses_follow() wants to hear of calls with this effect. */
bool hrr_graph_uses_wants(unsigned effect);

/* Follows a call that succeeded. `use` is that of the node which it adds or sets. */
void hrr_graph_uses_follow(struct hrr_graph_uses *uses, struct hrr_lock *lock,
                           const struct hrr_capture_call *call, const struct hrr_use *use);

void hrr_graph_uses_destroy_exec(struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t exec);

/* Adds to `use` all that an executable graph's nodes do. */
void hrr_graph_uses_collect(const struct hrr_graph_uses *uses, struct hrr_lock *lock, uint64_t exec,
                            struct hrr_use *use);
