/* Which nodes of an executable graph must be over before which others start. */
#pragma once

#include "model/graph/graph.h"

/*
 * An order for each node of hrr_graphs_list(), in its place. The queues of their tickets are the
 * graph's own branches, and mean nothing outside it. Zeroed, it is empty.
 */
struct hrr_branches {
    struct hrr_order *nodes;
    size_t count, capacity;
    struct hrr_numbers tails; /* of each branch: the number of its last ticket */
};

bool hrr_branches_find(struct hrr_branches *branches, const struct hrr_graphs *graphs,
                       uint64_t exec, struct hrr_error *error);

void hrr_branches_free(struct hrr_branches *branches);
