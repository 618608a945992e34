/* An executable graph as one list of nodes, with those of its children in their places. */
#include "common/array.h"
#include "model/graph/order.h"

#include <stdlib.h>

static bool list_node(struct hrr_graphs *graphs, const struct hrr_vertex *node,
                      struct hrr_error *error)
{
    const struct hrr_node_settings *settings = node->settings;

    if (!HRR_ARRAY_RESERVE(graphs->listed, graphs->listed_capacity, graphs->listed_count + 1))
        return hrr_fail_memory(error);
    graphs->listed[graphs->listed_count++] = (struct hrr_graph_node){
        .kind = settings->kind,
        .enabled = node->enabled,
        .device = node->device,
        .captured = settings->meaning.effect != HRR_EFFECT_ADD_NODE &&
                    settings->meaning.effect != HRR_EFFECT_SET_NODE,
        .kernel = settings->kernel,
        .meaning = &settings->meaning,
        .content = settings->content,
    };
    return true;
}

static bool list_graph(struct hrr_graphs *graphs, struct hrr_graph *graph,
                       struct hrr_graph_listing *listing, struct hrr_error *error)
{
    struct hrr_numbers order = {0};
    bool ok = hrr_graph_sort(graph, &order, error);

    if (!listing->doubt)
        listing->doubt = graph->doubt;
    listing->misses_change |= graph->misses_change;
    for (size_t i = 0; ok && i < order.count; i++) {
        const struct hrr_vertex *node = graph->nodes[order.items[i]];

        if (node->child)
            ok = list_graph(graphs, node->child, listing, error);
        else if (node->settings->kind != HRR_WORK_GRAPH)
            ok = list_node(graphs, node, error);
    }
    free(order.items);
    return ok;
}

bool hrr_graphs_list(struct hrr_graphs *graphs, uint64_t exec, struct hrr_graph_listing *listing,
                     struct hrr_error *error)
{
    struct hrr_graph *graph = hrr_map_get(&graphs->execs, exec);

    *listing = (struct hrr_graph_listing){.doubt = graph ? NULL : "its making was not recorded"};
    if (graph && graphs->has_cooperative_node)
        listing->doubt = "the program has made a node cooperative";
    graphs->listed_count = 0;
    if (graph && !list_graph(graphs, graph, listing, error))
        return false;
    listing->nodes = graphs->listed;
    listing->count = graphs->listed_count;
    return true;
}
