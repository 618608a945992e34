/* An executable graph as one list of nodes, with those of its children in their places. */
#include "common/array.h"
#include "model/graph/model.h"

#include <stdlib.h>

static bool list_node(struct hrr_graph_model *model, const struct hrr_node *node,
                      struct hrr_error *error)
{
    const struct hrr_node_settings *settings = node->settings;

    if (!HRR_ARRAY_RESERVE(model->listed, model->listed_capacity, model->listed_count + 1))
        return hrr_fail_memory(error);
    model->listed[model->listed_count++] = (struct hrr_graph_node){
        .kind = settings->kind,
        .enabled = node->enabled,
        .device = node->device,
        .kernel = settings->kind == HRR_NODE_KERNEL ? hrr_call_kernel(&settings->call) : 0,
        .call = &settings->call,
        .meaning = settings->meaning,
        .captured = settings->captured,
    };
    return true;
}

static bool list_graph(struct hrr_graph_model *model, struct hrr_graph *graph, const char **doubt,
                       struct hrr_error *error)
{
    struct hrr_node_set order = {0};
    bool ok = hrr_graph_sort(graph, &order, error);

    if (!*doubt)
        *doubt = graph->doubt;
    for (size_t i = 0; ok && i < order.count; i++) {
        const struct hrr_node *node = graph->nodes[order.places[i]];

        if (node->child)
            ok = list_graph(model, node->child, doubt, error);
        else if (node->settings->kind != HRR_NODE_CHILD)
            ok = list_node(model, node, error);
    }
    free(order.places);
    return ok;
}

bool hrr_graph_model_list(struct hrr_graph_model *model, uint64_t exec,
                          struct hrr_graph_listing *listing, struct hrr_error *error)
{
    struct hrr_graph *graph = hrr_map_get(&model->execs, exec);

    *listing = (struct hrr_graph_listing){.doubt = graph ? NULL : "its making was not recorded"};
    model->listed_count = 0;
    if (graph && !list_graph(model, graph, &listing->doubt, error))
        return false;
    listing->nodes = model->listed;
    listing->count = model->listed_count;
    return true;
}
