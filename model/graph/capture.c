#include "model/graph/capture.h"

#include "model/graph/edits.h"
#include "model/streams.h"

#include <stdlib.h>

enum {
    REPLACE_DEPENDENCIES = 1, /* hipStreamSetCaptureDependencies */
};

/* Where a stream stands in a capture, or stood when an event was recorded. */
struct front {
    uint64_t graph; /* a serial, since the program may destroy the graph */
    struct hrr_numbers nodes;
    bool is_origin; /* the capture began on this stream */
};

static void drop_front(struct hrr_map *fronts, uint64_t key)
{
    struct front *front = hrr_map_get(fronts, key);

    if (!front)
        return;
    hrr_map_remove(fronts, key);
    free(front->nodes.items);
    free(front);
}

static struct front *add_front(struct hrr_map *fronts, uint64_t key, uint64_t graph,
                               struct hrr_error *error)
{
    struct front *front = calloc(1, sizeof *front);

    drop_front(fronts, key);
    if (front && hrr_map_put(fronts, key, front)) {
        front->graph = graph;
        return front;
    }
    free(front);
    hrr_fail_memory(error);
    return NULL;
}

static bool drop_fronts_of(struct hrr_map *fronts, uint64_t graph, struct hrr_error *error)
{
    struct hrr_numbers keys = {0};
    bool ok = true;

    for (struct hrr_map_entry *entry = hrr_map_next(fronts, NULL); ok && entry;
         entry = hrr_map_next(fronts, entry)) {
        if (((struct front *)entry->pointer)->graph == graph)
            ok = hrr_node_set_add(&keys, entry->key, error);
    }
    for (size_t i = 0; i < keys.count; i++)
        drop_front(fronts, keys.items[i]);
    free(keys.items);
    return ok;
}

static void free_fronts(struct hrr_map *fronts)
{
    for (struct hrr_map_entry *entry = hrr_map_next(fronts, NULL); entry;
         entry = hrr_map_next(fronts, entry)) {
        free(((struct front *)entry->pointer)->nodes.items);
        free(entry->pointer);
    }
    hrr_map_free(fronts);
}

void hrr_stream_captures_free(struct hrr_graphs *graphs)
{
    free_fronts(&graphs->capturing);
    free_fronts(&graphs->events);
}

static struct front *front_of(const struct hrr_graphs *graphs,
                              const struct hrr_operation *operation)
{
    return graphs->capturing.count && operation->names_stream
               ? hrr_map_get(&graphs->capturing, hrr_stream_key(operation))
               : NULL;
}

struct hrr_graph *hrr_stream_capture_graph(const struct hrr_graphs *graphs,
                                           const struct hrr_operation *operation)
{
    const struct front *front = front_of(graphs, operation);

    return front ? hrr_map_get(&graphs->by_serial, front->graph) : NULL;
}

static void release_stream(struct hrr_graphs *graphs, const struct hrr_operation *operation)
{
    const struct front *front = front_of(graphs, operation);

    graphs->captures -= front && front->is_origin;
    drop_front(&graphs->capturing, hrr_stream_key(operation));
}

void hrr_stream_capture_enter(struct hrr_graphs *graphs, const struct hrr_operation *operation)
{
    if (operation->meaning.effect == HRR_EFFECT_DESTROY_STREAM)
        release_stream(graphs, operation);
    else if (operation->meaning.effect == HRR_EFFECT_DESTROY_EVENT)
        drop_front(&graphs->events, operation->event);
}

static bool begin(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                  struct hrr_error *error)
{
    struct hrr_graph *graph =
        operation->names_graph ? hrr_map_get(&graphs->graphs, operation->graph) : NULL;
    struct front *front;

    if (!graph) {
        graph = hrr_graph_new(graphs, error);
        if (!graph)
            return false;
        if (operation->names_graph)
            graph->doubt = "it was captured into a graph whose making was not recorded";
    }
    release_stream(graphs, operation);
    front = add_front(&graphs->capturing, hrr_stream_key(operation), graph->serial, error);
    if (!front)
        return false;
    front->is_origin = true;
    graphs->captures++;
    return hrr_edits_add_dependencies(graph, operation, &front->nodes, error);
}

static bool end(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                struct hrr_error *error)
{
    const struct hrr_release *release = operation->meaning.release;
    const struct front *front = front_of(graphs, operation);
    uint64_t graph = front ? front->graph : 0;

    release_stream(graphs, operation);
    /* HIP 5.2 forgets the streams that joined, whose later work still goes into the graph. */
    return drop_fronts_of(&graphs->events, graph, error) &&
           ((release->major == 5 && release->minor == 2) ||
            drop_fronts_of(&graphs->capturing, graph, error));
}

static bool inspect(struct hrr_graph *graph, const struct front *front,
                    const struct hrr_operation *operation, struct hrr_error *error)
{
    struct hrr_vertex *last = front->nodes.count == 1 ? graph->nodes[front->nodes.items[0]] : NULL;
    uint64_t born = hrr_edits_birth(operation);
    struct hrr_numbers nodes = {0};
    bool ok =
        hrr_operation_list(operation, HRR_ROLE_DEPENDENCIES, &nodes) || hrr_fail_memory(error);

    /* Of several, which handle is which node is the runtime's secret. */
    ok = ok && (!operation->graph || hrr_graph_bind(graph, operation->graph, born, error)) &&
         (!last || nodes.count != 1 || hrr_vertex_bind(last, nodes.items[0], born, error));
    free(nodes.items);
    return ok;
}

static bool join(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                 struct hrr_error *error)
{
    const struct front *event = hrr_map_get(&graphs->events, operation->event);
    struct front *front = front_of(graphs, operation);

    if (!event)
        return true;
    if (!front || front->graph != event->graph) {
        release_stream(graphs, operation);
        front = add_front(&graphs->capturing, hrr_stream_key(operation), event->graph, error);
    }
    return front && hrr_node_set_merge(&front->nodes, &event->nodes, error);
}

static bool add_node(struct hrr_graph *graph, struct front *front,
                     const struct hrr_operation *operation, struct hrr_error *error)
{
    struct hrr_vertex *node = hrr_map_get(&graph->store->nodes, operation->node);

    /* An empty copy makes no node. */
    if (node && node->graph == graph)
        return true;
    node = hrr_edits_add_node(graph, operation, error);
    if (!node || !hrr_node_set_merge(&node->dependencies, &front->nodes, error))
        return false;
    if (operation->kind == HRR_WORK_OTHER)
        graph->doubt = "it captured a call that some runtimes run at once, and others make a node";
    if (operation->meaning.traits & HRR_TRAIT_CONFIGURED)
        graph->doubt = "it captured a legacy launch, whose arguments are in other calls";
    front->nodes.count = 0;
    return hrr_node_set_add(&front->nodes, node->place, error);
}

static bool follow_captured(struct hrr_graph *graph, const struct hrr_operation *operation,
                            struct hrr_error *error)
{
    struct hrr_graphs *graphs = graph->store;
    struct front *front = front_of(graphs, operation);
    struct front *event;

    switch (operation->meaning.effect) {
    case HRR_EFFECT_END_CAPTURE:
        return hrr_graph_bind(graph, operation->graph, hrr_edits_birth(operation), error) &&
               end(graphs, operation, error);
    case HRR_EFFECT_INSPECT_CAPTURE:
        return inspect(graph, front, operation, error);
    case HRR_EFFECT_STEER_CAPTURE:
        if (operation->flags == REPLACE_DEPENDENCIES)
            front->nodes.count = 0;
        return hrr_edits_add_dependencies(graph, operation, &front->nodes, error);
    case HRR_EFFECT_RECORD_EVENT:
        event = add_front(&graphs->events, operation->event, graph->serial, error);
        return event && hrr_node_set_merge(&event->nodes, &front->nodes, error);
    default:
        return (!hrr_operation_is_work(operation) && operation->kind == HRR_WORK_OTHER) ||
               add_node(graph, front, operation, error);
    }
}

bool hrr_stream_capture_leave(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                              struct hrr_error *error)
{
    struct hrr_graph *graph = hrr_stream_capture_graph(graphs, operation);
    unsigned effect = operation->meaning.effect;

    if (graph && hrr_operation_failed_to_end_capture(operation)) {
        graph->doubt = "an attempt to end its capture failed";
        return operation->is_still_capturing || end(graphs, operation, error);
    }
    if (operation->failed)
        return true;
    if (effect == HRR_EFFECT_BEGIN_CAPTURE)
        return begin(graphs, operation, error);
    if (effect == HRR_EFFECT_STREAM_WAIT_EVENT)
        return join(graphs, operation, error);
    if (effect == HRR_EFFECT_RECORD_EVENT)
        drop_front(&graphs->events, operation->event);
    return !graph || follow_captured(graph, operation, error);
}
