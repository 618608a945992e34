/* The order of a graph's nodes, and the pairing of two graphs by it. */
#pragma once

#include "model/graph/structure.h"

/* Fills an empty `order` with each node after its dependencies, and otherwise as they were made. */
bool hrr_graph_sort(struct hrr_graph *graph, struct hrr_numbers *order, struct hrr_error *error);

/* Gives each node the settings of its twin in `from`. Other shapes leave a doubt. */
bool hrr_graph_update(struct hrr_graph *graph, struct hrr_graph *from, struct hrr_error *error);
