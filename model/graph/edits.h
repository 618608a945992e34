/* The calls that build, change, instantiate and destroy graphs. */
#pragma once

#include "model/graph/structure.h"

void hrr_edits_enter(struct hrr_graphs *graphs, const struct hrr_operation *operation);
bool hrr_edits_leave(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                     struct hrr_error *error);

/* Adds the node that the operation describes, with no dependencies, under its `node`. */
struct hrr_vertex *hrr_edits_add_node(struct hrr_graph *graph,
                                      const struct hrr_operation *operation,
                                      struct hrr_error *error);

/* Adds the operation's dependencies. One that is not a known node of `graph` leaves a doubt. */
bool hrr_edits_add_dependencies(struct hrr_graph *graph, const struct hrr_operation *operation,
                                struct hrr_numbers *places, struct hrr_error *error);

/* The order of a recorded call's return, by which the model tells reused handles apart. */
static inline uint64_t hrr_edits_birth(const struct hrr_operation *operation)
{
    return operation->recorded ? operation->recorded->return_order : 0;
}
