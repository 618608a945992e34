#include "model/graph/branches.h"

#include "common/array.h"
#include "model/graph/order.h"

#include <stdlib.h>
#include <string.h>

/* A node goes on with a branch that ends in one which it follows, or else starts another. */
static bool add_node(struct hrr_branches *branches, struct hrr_clock *clock)
{
    struct hrr_ticket ticket = {branches->tails.count + 1, branches->count + 1};

    for (size_t i = 0; i < clock->count; i++) {
        if (branches->tails.items[clock->tickets[i].queue - 1] == clock->tickets[i].number)
            ticket.queue = clock->tickets[i].queue;
    }
    if (!HRR_ARRAY_RESERVE(branches->nodes, branches->capacity, branches->count + 1) ||
        (ticket.queue > branches->tails.count && !hrr_numbers_add(&branches->tails, 0)))
        return false;
    branches->tails.items[ticket.queue - 1] = ticket.number;

    struct hrr_order *order = &branches->nodes[branches->count++];
    order->ticket = ticket;
    return hrr_clock_add(clock, ticket) && hrr_clock_join(&order->follows, clock);
}

/* `clock` comes with what all the nodes follow, and leaves with the nodes too. */
static bool add_graph(struct hrr_branches *branches, struct hrr_graph *graph,
                      struct hrr_clock *clock)
{
    struct hrr_clock *clocks = calloc(graph->count + 1, sizeof *clocks);
    struct hrr_numbers order = {0};
    bool ok = clocks && hrr_graph_sort(graph, &order, NULL);

    for (size_t i = 0; ok && i < order.count; i++) {
        const struct hrr_vertex *node = graph->nodes[order.items[i]];
        struct hrr_clock *own = &clocks[node->place];

        ok = hrr_clock_join(own, clock);
        for (size_t j = 0; ok && j < node->dependencies.count; j++)
            ok = hrr_clock_join(own, &clocks[node->dependencies.items[j]]);
        if (ok && node->child)
            ok = add_graph(branches, node->child, own);
        else if (ok && node->settings->kind != HRR_WORK_GRAPH)
            ok = add_node(branches, own);
    }
    for (size_t i = 0; clocks && i < graph->count; i++) {
        ok = ok && hrr_clock_join(clock, &clocks[i]);
        hrr_clock_free(&clocks[i]);
    }
    free(clocks);
    free(order.items);
    return ok;
}

bool hrr_branches_find(struct hrr_branches *branches, const struct hrr_graphs *graphs,
                       uint64_t exec, struct hrr_error *error)
{
    struct hrr_graph *graph = hrr_map_get(&graphs->execs, exec);
    struct hrr_clock clock = {0};

    hrr_branches_free(branches);
    bool ok = !graph || add_graph(branches, graph, &clock);
    hrr_clock_free(&clock);
    return ok || hrr_fail_memory(error);
}

void hrr_branches_free(struct hrr_branches *branches)
{
    struct hrr_branches old = *branches;

    memset(branches, 0, sizeof *branches);
    for (size_t i = 0; i < old.count; i++)
        hrr_clock_free(&old.nodes[i].follows);
    free(old.nodes);
    free(old.tails.items);
}
