/* Stream capture: which streams feed which graph, and what their next node follows. */
#include "model/graph/model.h"

#include <stdlib.h>

enum {
    STREAM_PER_THREAD = 2,
    REPLACE_DEPENDENCIES = 1, /* hipStreamSetCaptureDependencies */
};

/* Where a stream stands in a capture, or stood when an event was recorded. */
struct front {
    uint64_t graph; /* a serial, since the program may destroy the graph */
    struct hrr_node_set nodes;
};

static void drop_front(struct hrr_map *fronts, uint64_t key)
{
    struct front *front = hrr_map_get(fronts, key);

    if (!front)
        return;
    hrr_map_remove(fronts, key);
    free(front->nodes.places);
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
    struct hrr_node_set keys = {0};
    bool ok = true;

    for (struct hrr_map_entry *entry = hrr_map_next(fronts, NULL); ok && entry;
         entry = hrr_map_next(fronts, entry)) {
        if (((struct front *)entry->pointer)->graph == graph)
            ok = hrr_node_set_add(&keys, entry->key, error);
    }
    for (size_t i = 0; i < keys.count; i++)
        drop_front(fronts, keys.places[i]);
    free(keys.places);
    return ok;
}

static void free_fronts(struct hrr_map *fronts)
{
    for (struct hrr_map_entry *entry = hrr_map_next(fronts, NULL); entry;
         entry = hrr_map_next(fronts, entry)) {
        free(((struct front *)entry->pointer)->nodes.places);
        free(entry->pointer);
    }
    hrr_map_free(fronts);
}

void hrr_graph_model_free_streams(struct hrr_graph_model *model)
{
    free_fronts(&model->streams);
    free_fronts(&model->events);
    hrr_map_free(&model->legacy_streams);
}

static const struct hrr_value *stream_of(const struct hrr_graph_step *step)
{
    const struct hrr_value *config = hrr_step_input(step, HRR_ROLE_CONFIG);

    for (size_t i = 0; i < hrr_value_count(config); i++) {
        if (hrr_value_at(config, i)->kind == HRR_VALUE_HANDLE)
            return hrr_value_at(config, i);
    }
    return hrr_step_input(step, HRR_ROLE_STREAM);
}

static uint64_t stream_key(const struct hrr_graph_step *step, const struct hrr_value *stream)
{
    uint64_t handle = hrr_value_number(stream, 0);

    if (handle == STREAM_PER_THREAD || (handle == 0 && step->meaning->function->per_thread))
        return UINT64_C(1) << 63 | step->call->thread;
    return handle;
}

static uint64_t event_key(const struct hrr_graph_step *step)
{
    return hrr_value_number(hrr_step_input(step, HRR_ROLE_EVENT), 0);
}

static bool begin(const struct hrr_graph_step *step, uint64_t stream)
{
    struct hrr_graph *graph = hrr_step_graph(step, HRR_ROLE_GRAPH);
    struct front *front;

    if (!graph) {
        graph = hrr_graph_new(&step->model->store, step->error);
        if (!graph)
            return false;
        if (hrr_step_input(step, HRR_ROLE_GRAPH))
            graph->doubt = "it was captured into a graph whose making was not recorded";
    }
    front = add_front(&step->model->streams, stream, graph->serial, step->error);
    return front && hrr_step_add_dependencies(step, graph, &front->nodes);
}

static bool end(const struct hrr_graph_step *step, uint64_t stream, struct hrr_graph *graph)
{
    const struct hrr_release *release = step->meaning->release;

    /* Some failures end the capture and some do not, so it is kept, and no longer trusted. */
    if (!hrr_call_succeeded(step->call)) {
        graph->doubt = "an attempt to end its capture failed";
        return true;
    }
    drop_front(&step->model->streams, stream);
    /* HIP 5.2 forgets the streams that joined, whose later work still goes into the graph. */
    return hrr_step_bind_graph(step, graph, HRR_ROLE_GRAPH) &&
           drop_fronts_of(&step->model->events, graph->serial, step->error) &&
           ((release->major == 5 && release->minor == 2) ||
            drop_fronts_of(&step->model->streams, graph->serial, step->error));
}

static bool inspect(const struct hrr_graph_step *step, struct hrr_graph *graph,
                    const struct front *front)
{
    const struct hrr_value *nodes = hrr_step_output(step, HRR_ROLE_DEPENDENCIES);
    struct hrr_node *last = front->nodes.count == 1 ? graph->nodes[front->nodes.places[0]] : NULL;

    if (hrr_value_number(hrr_step_output(step, HRR_ROLE_GRAPH), 0) != 0 &&
        !hrr_step_bind_graph(step, graph, HRR_ROLE_GRAPH))
        return false;
    /* Of several, which handle is which node is the runtime's secret. */
    return !last || hrr_value_count(nodes) != 1 ||
           hrr_node_bind(last, hrr_value_number(hrr_value_at(nodes, 0), 0),
                         step->call->return_order, step->error);
}

static bool join(const struct hrr_graph_step *step, uint64_t stream)
{
    const struct front *event = hrr_map_get(&step->model->events, event_key(step));
    struct front *front = hrr_map_get(&step->model->streams, stream);

    if (!event)
        return true;
    if (!front || front->graph != event->graph)
        front = add_front(&step->model->streams, stream, event->graph, step->error);
    return front && hrr_node_set_merge(&front->nodes, &event->nodes, step->error);
}

static bool add_node(const struct hrr_graph_step *step, struct hrr_graph *graph,
                     struct front *front)
{
    struct hrr_node *node = hrr_graph_add(graph, step->call, step->meaning, step->error);

    if (!node || !hrr_node_set_merge(&node->dependencies, &front->nodes, step->error))
        return false;
    if (node->settings->kind == HRR_NODE_OTHER)
        graph->doubt = "it captured a call that some runtimes run at once, and others make a node";
    front->nodes.count = 0;
    return hrr_node_set_add(&front->nodes, node->place, step->error);
}

static bool follow_captured(const struct hrr_graph_step *step, struct hrr_graph *graph,
                            struct front *front)
{
    struct front *event;

    switch (step->meaning->effect) {
    case HRR_EFFECT_INSPECT_CAPTURE:
        return inspect(step, graph, front);
    case HRR_EFFECT_STEER_CAPTURE:
        if (hrr_value_number(hrr_step_input(step, HRR_ROLE_FLAGS), 0) == REPLACE_DEPENDENCIES)
            front->nodes.count = 0;
        return hrr_step_add_dependencies(step, graph, &front->nodes);
    case HRR_EFFECT_RECORD_EVENT:
        event = add_front(&step->model->events, event_key(step), graph->serial, step->error);
        return event && hrr_node_set_merge(&event->nodes, &front->nodes, step->error);
    case HRR_EFFECT_CREATE_STREAM:
    case HRR_EFFECT_WAIT_STREAM:
        return true;
    default:
        return add_node(step, graph, front);
    }
}

/* A legacy launch has its stream, grid and arguments in earlier calls. */
static bool follow_streamless(const struct hrr_graph_step *step)
{
    struct hrr_graph_model *model = step->model;
    const struct hrr_map_entry *stream = hrr_map_find(&model->legacy_streams, step->call->thread);
    struct front *front = stream ? hrr_map_get(&model->streams, stream->number) : NULL;
    struct hrr_graph *graph =
        front ? hrr_map_get(&model->store.graphs_by_serial, front->graph) : NULL;

    if (step->meaning->effect == HRR_EFFECT_DESTROY_EVENT)
        drop_front(&model->events, event_key(step));
    if (step->meaning->effect != HRR_EFFECT_LAUNCH || !graph)
        return true;
    graph->doubt = "it captured a legacy launch, whose arguments are in other calls";
    return add_node(step, graph, front);
}

bool hrr_step_follow_streams(const struct hrr_graph_step *step)
{
    struct hrr_graph_model *model = step->model;
    const struct hrr_value *stream = stream_of(step);
    uint64_t key = stream_key(step, stream);
    struct front *front = hrr_map_get(&model->streams, key);
    struct hrr_graph *graph =
        front ? hrr_map_get(&model->store.graphs_by_serial, front->graph) : NULL;
    struct hrr_map_entry *legacy;

    if (step->meaning->effect == HRR_EFFECT_END_CAPTURE)
        return !graph || end(step, key, graph);
    if (!hrr_call_succeeded(step->call))
        return true;
    if (!stream)
        return follow_streamless(step);
    switch (step->meaning->effect) {
    case HRR_EFFECT_BEGIN_CAPTURE:
        return begin(step, key);
    case HRR_EFFECT_STREAM_WAIT_EVENT:
        return join(step, key);
    case HRR_EFFECT_DESTROY_STREAM:
        drop_front(&model->streams, key);
        return true;
    case HRR_EFFECT_CONFIGURE_LAUNCH:
        legacy = hrr_map_insert(&model->legacy_streams, step->call->thread);
        if (legacy)
            legacy->number = key;
        return legacy || hrr_fail_memory(step->error);
    case HRR_EFFECT_RECORD_EVENT:
        drop_front(&model->events, event_key(step));
        break;
    default:
        break;
    }
    return !graph || follow_captured(step, graph, front);
}
