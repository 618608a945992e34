/* The calls that build, change, instantiate and destroy graphs. */
#include "model/graph/model.h"

#include <stdlib.h>

#define UNKNOWN_NODE "a call named one of its captured nodes, which the recording cannot tell apart"

struct hrr_graph_model *hrr_graph_model_new(const struct hrr_process *process,
                                            struct hrr_error *error)
{
    struct hrr_graph_model *model = calloc(1, sizeof *model);

    if (!model) {
        hrr_fail_memory(error);
        return NULL;
    }
    model->meanings = hrr_meanings_load(process, error);
    if (model->meanings)
        return model;
    free(model);
    return NULL;
}

void hrr_graph_model_free(struct hrr_graph_model *model)
{
    struct hrr_graph *tops = NULL;
    struct hrr_map *all;

    if (!model)
        return;
    all = &model->store.graphs_by_serial;
    /* Freeing changes the map, so the graphs are chained first. */
    for (struct hrr_map_entry *entry = hrr_map_next(all, NULL); entry;
         entry = hrr_map_next(all, entry)) {
        struct hrr_graph *graph = entry->pointer;

        if (graph->depth == 0) {
            graph->next_to_free = tops;
            tops = graph;
        }
    }
    while (tops) {
        struct hrr_graph *graph = tops;

        tops = graph->next_to_free;
        hrr_graph_free(graph);
    }
    hrr_graph_model_free_streams(model);
    hrr_map_free(all);
    hrr_map_free(&model->store.graphs);
    hrr_map_free(&model->store.nodes);
    hrr_map_free(&model->execs);
    free(model->listed);
    free(model->meanings);
    free(model);
}

static struct hrr_node *find_node(const struct hrr_graph_step *step, const struct hrr_value *handle)
{
    return hrr_map_get(&step->model->store.nodes, hrr_value_number(handle, 0));
}

static struct hrr_graph *find_exec(const struct hrr_graph_step *step)
{
    return hrr_map_get(&step->model->execs,
                       hrr_value_number(hrr_step_input(step, HRR_ROLE_EXEC), 0));
}

static struct hrr_node *find_node_in(const struct hrr_graph_step *step, struct hrr_graph *graph,
                                     const struct hrr_value *handle)
{
    struct hrr_node *node = find_node(step, handle);

    if (node && node->graph == graph)
        return node;
    graph->doubt = UNKNOWN_NODE;
    return NULL;
}

bool hrr_step_add_dependencies(const struct hrr_graph_step *step, struct hrr_graph *graph,
                               struct hrr_node_set *set)
{
    const struct hrr_value *handles = hrr_step_input(step, HRR_ROLE_DEPENDENCIES);

    for (size_t i = 0; i < hrr_value_count(handles); i++) {
        const struct hrr_node *node = find_node_in(step, graph, hrr_value_at(handles, i));

        if (node && !hrr_node_set_add(set, node->place, step->error))
            return false;
    }
    return true;
}

static bool bind_node(const struct hrr_graph_step *step, struct hrr_node *node,
                      const struct hrr_value *handle)
{
    return hrr_node_bind(node, hrr_value_number(handle, 0), step->call->return_order, step->error);
}

static bool add_node(const struct hrr_graph_step *step, struct hrr_graph *graph)
{
    struct hrr_node *node = hrr_graph_add(graph, step->call, step->meaning, step->error);

    return node && hrr_step_add_dependencies(step, graph, &node->dependencies) &&
           bind_node(step, node, hrr_step_output(step, HRR_ROLE_NODE));
}

static bool change_edges(const struct hrr_graph_step *step, struct hrr_graph *graph, bool add)
{
    const struct hrr_value *from = hrr_step_input(step, HRR_ROLE_DEPENDENCIES);
    const struct hrr_value *to = hrr_step_input(step, HRR_ROLE_DEPENDENTS);

    for (size_t i = 0; i < hrr_value_count(from); i++) {
        const struct hrr_node *first = find_node_in(step, graph, hrr_value_at(from, i));
        struct hrr_node *second = find_node_in(step, graph, hrr_value_at(to, i));

        if (!first || !second)
            continue;
        hrr_node_set_remove(&second->dependencies, first->place);
        if (add && !hrr_node_set_add(&second->dependencies, first->place, step->error))
            return false;
    }
    return true;
}

static bool is_chain(const struct hrr_graph *graph, const struct hrr_node_set *order)
{
    for (size_t i = 1; i < order->count; i++) {
        const struct hrr_node_set *dependencies = &graph->nodes[order->places[i]]->dependencies;
        bool follows = false;

        for (size_t j = 0; j < dependencies->count; j++)
            follows |= dependencies->places[j] == order->places[i - 1];
        if (!follows)
            return false;
    }
    return true;
}

/* Runtimes list nodes in their own orders, which agree only for a chain made in order. */
static bool list_nodes(const struct hrr_graph_step *step, struct hrr_graph *graph)
{
    const struct hrr_value *handles = hrr_step_output(step, HRR_ROLE_NODE);
    struct hrr_node_set order = {0};
    bool ok = hrr_graph_sort(graph, &order, step->error);
    bool known = ok && hrr_value_count(handles) >= order.count && is_chain(graph, &order) &&
                 hrr_value_number(hrr_value_at(handles, order.count), 0) == 0;

    for (size_t i = 1; known && i < order.count; i++)
        known = order.places[i - 1] < order.places[i];
    for (size_t i = 0; known && ok && i < order.count; i++) {
        struct hrr_node *node = graph->nodes[order.places[i]];

        ok = node->handle != 0 || bind_node(step, node, hrr_value_at(handles, i));
    }
    free(order.places);
    return ok;
}

/* The node may be in any graph that still has nodes without handles. */
static void doubt_unrevealed(struct hrr_graph_model *model)
{
    struct hrr_map *graphs = &model->store.graphs;

    for (struct hrr_map_entry *entry = hrr_map_next(graphs, NULL); entry;
         entry = hrr_map_next(graphs, entry)) {
        struct hrr_graph *graph = entry->pointer;

        for (size_t i = 0; !graph->doubt && i < graph->count; i++) {
            if (graph->nodes[i] && graph->nodes[i]->handle == 0)
                graph->doubt = UNKNOWN_NODE;
        }
    }
}

/* The node that a call changes: in its executable graph, if it names one. */
static struct hrr_node *changed_node(const struct hrr_graph_step *step)
{
    struct hrr_node *node = find_node(step, hrr_step_input(step, HRR_ROLE_NODE));
    struct hrr_graph *exec = find_exec(step);

    if (!hrr_step_input(step, HRR_ROLE_EXEC)) {
        if (!node)
            doubt_unrevealed(step->model);
        return node;
    }
    node = node && exec ? hrr_graph_find_clone(exec, node->serial) : NULL;
    if (exec && !node)
        exec->doubt = UNKNOWN_NODE;
    return node;
}

/* Another thread may have been given the same handle while the call was still returning. */
static bool is_older_than_call(const struct hrr_graph_step *step, uint64_t born)
{
    return born <= step->call->entry_order;
}

static bool change_node(const struct hrr_graph_step *step)
{
    struct hrr_node *node = changed_node(step);

    if (!node)
        return true;
    if (step->meaning->effect == HRR_EFFECT_SET_NODE)
        return hrr_node_set_settings(node, step->call, step->meaning, step->error);
    if (step->meaning->effect == HRR_EFFECT_ENABLE_NODE)
        node->enabled = hrr_value_number(hrr_step_input(step, HRR_ROLE_FLAGS), 1) != 0;
    else if (is_older_than_call(step, node->born))
        hrr_node_free(node);
    return true;
}

static bool instantiate(const struct hrr_graph_step *step, const struct hrr_graph *graph)
{
    uint64_t handle = hrr_value_number(hrr_step_output(step, HRR_ROLE_EXEC), 0);
    struct hrr_map *execs = &step->model->execs;
    struct hrr_graph *exec;

    hrr_graph_free(hrr_map_get(execs, handle));
    hrr_map_remove(execs, handle);
    if (!graph)
        return true;
    exec = hrr_graph_clone(graph, 0, step->error);
    if (!exec)
        return false;
    exec->born = step->call->return_order;
    return hrr_map_put(execs, handle, exec) || hrr_fail_memory(step->error);
}

static size_t count_nodes(const struct hrr_graph *graph)
{
    size_t count = 0;

    for (size_t place = 0; place < graph->count; place++)
        count += graph->nodes[place] != NULL;
    return count;
}

static bool update_exec(const struct hrr_graph_step *step, struct hrr_graph *graph)
{
    struct hrr_graph *exec = find_exec(step);

    if (!exec)
        return true;
    if (graph && hrr_call_succeeded(step->call))
        return hrr_graph_update(exec, graph, step->error);
    /* The runtime counts the nodes first, and then sets them one by one until one fails. */
    if (!graph)
        exec->doubt = "it was updated from a graph whose making was not recorded";
    else if (count_nodes(graph) == count_nodes(exec))
        exec->doubt = "an update of it failed, perhaps half-way";
    return true;
}

static void destroy_exec(const struct hrr_graph_step *step)
{
    struct hrr_graph *exec = find_exec(step);

    if (!exec || !is_older_than_call(step, exec->born))
        return;
    hrr_map_remove(&step->model->execs, hrr_value_number(hrr_step_input(step, HRR_ROLE_EXEC), 0));
    hrr_graph_free(exec);
}

static bool follow_success(const struct hrr_graph_step *step, struct hrr_graph *graph)
{
    const struct hrr_graph *original;
    struct hrr_node *node;

    switch (step->meaning->effect) {
    case HRR_EFFECT_CREATE_GRAPH:
        return hrr_step_bind_graph(step, hrr_graph_new(&step->model->store, step->error),
                                   HRR_ROLE_GRAPH);
    case HRR_EFFECT_CLONE_GRAPH:
        original = hrr_step_graph(step, HRR_ROLE_ORIGINAL);
        return !original ||
               hrr_step_bind_graph(step, hrr_graph_clone(original, 0, step->error), HRR_ROLE_GRAPH);
    case HRR_EFFECT_DESTROY_GRAPH:
        if (graph && graph->depth == 0 && is_older_than_call(step, graph->born))
            hrr_graph_free(graph);
        return true;
    case HRR_EFFECT_ADD_NODE:
        return !graph || add_node(step, graph);
    case HRR_EFFECT_ADD_EDGES:
    case HRR_EFFECT_REMOVE_EDGES:
        return !graph || change_edges(step, graph, step->meaning->effect == HRR_EFFECT_ADD_EDGES);
    case HRR_EFFECT_LIST_NODES:
        return !graph || list_nodes(step, graph);
    case HRR_EFFECT_SET_NODE:
    case HRR_EFFECT_ENABLE_NODE:
    case HRR_EFFECT_DESTROY_NODE:
        return change_node(step);
    case HRR_EFFECT_FIND_CLONE:
        node = find_node(step, hrr_step_input(step, HRR_ROLE_ORIGINAL));
        node = node && graph ? hrr_graph_find_clone(graph, node->serial) : NULL;
        return !node || bind_node(step, node, hrr_step_output(step, HRR_ROLE_NODE));
    case HRR_EFFECT_FIND_CHILD:
        node = changed_node(step);
        return !node || !node->child || hrr_step_bind_graph(step, node->child, HRR_ROLE_CHILD);
    case HRR_EFFECT_INSTANTIATE:
        return instantiate(step, graph);
    case HRR_EFFECT_DESTROY_EXEC:
        destroy_exec(step);
        return true;
    default:
        return hrr_step_follow_streams(step);
    }
}

bool hrr_graph_model_wants(const struct hrr_graph_model *model, const struct hrr_call *call)
{
    const struct hrr_meaning *meaning = &model->meanings[call->api_index];

    switch (meaning->effect) {
    case HRR_EFFECT_NONE:
        return false;
    case HRR_EFFECT_LAUNCH:
    case HRR_EFFECT_COPY:
    case HRR_EFFECT_FILL:
        return model->streams.count > 0;
    default:
        return true;
    }
}

bool hrr_graph_model_feed(struct hrr_graph_model *model, const struct hrr_call *call,
                          struct hrr_error *error)
{
    const struct hrr_graph_step step = {
        .model = model, .call = call, .meaning = &model->meanings[call->api_index], .error = error};

    if (!call->returned || !hrr_graph_model_wants(model, call))
        return true;
    if (step.meaning->effect == HRR_EFFECT_UPDATE_EXEC)
        return update_exec(&step, hrr_step_graph(&step, HRR_ROLE_GRAPH));
    if (hrr_call_succeeded(call))
        return follow_success(&step, hrr_step_graph(&step, HRR_ROLE_GRAPH));
    return hrr_step_follow_streams(&step);
}
