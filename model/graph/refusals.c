#include "model/graph/refusals.h"

#include "model/graph/capture.h"

void hrr_graphs_refuse(struct hrr_graphs *graphs, const struct hrr_operation *operation)
{
    const struct hrr_vertex *node = hrr_map_get(&graphs->nodes, operation->node);
    const char *name = operation->meaning.function->name;
    struct hrr_graph *graph = hrr_stream_capture_graph(graphs, operation);
    unsigned effect = operation->meaning.effect;

    if (effect == HRR_EFFECT_ADD_NODE || effect == HRR_EFFECT_ADD_EDGES ||
        effect == HRR_EFFECT_REMOVE_EDGES) {
        graph = hrr_map_get(&graphs->graphs, operation->graph);
    } else if (operation->names_exec && effect != HRR_EFFECT_LAUNCH_GRAPH) {
        graph = hrr_map_get(&graphs->execs, operation->exec);
    } else if (effect == HRR_EFFECT_SET_NODE && node) {
        graph = node->graph;
    } else if (effect == HRR_EFFECT_SET_NODE) {
        for (struct hrr_map_entry *any = NULL; (any = hrr_map_next(&graphs->graphs, any));)
            ((struct hrr_graph *)any->pointer)->refused = name;
    }
    if (graph)
        graph->refused = name;
}

static const char *refused_in(const struct hrr_graph *graph)
{
    const char *name = graph ? graph->refused : NULL;

    for (size_t i = 0; graph && !name && i < graph->count; i++)
        name = graph->nodes[i] ? refused_in(graph->nodes[i]->child) : NULL;
    return name;
}

const char *hrr_graphs_refused(const struct hrr_graphs *graphs,
                               const struct hrr_operation *operation)
{
    unsigned effect = operation->meaning.effect;

    if (effect == HRR_EFFECT_INSTANTIATE || effect == HRR_EFFECT_UPDATE_EXEC)
        return refused_in(hrr_map_get(&graphs->graphs, operation->graph));
    return effect == HRR_EFFECT_LAUNCH_GRAPH
               ? refused_in(hrr_map_get(&graphs->execs, operation->exec))
               : NULL;
}
