/* Graphs that lack a change because replay refused its call, and so must never run. */
#pragma once

#include "model/graph/graph.h"

/* The operation was not made. It must not have left the model yet. */
void hrr_graphs_refuse(struct hrr_graphs *graphs, const struct hrr_operation *operation);

/* The function that was refused for a graph which the operation would put to use, or NULL. */
const char *hrr_graphs_refused(const struct hrr_graphs *graphs,
                               const struct hrr_operation *operation);
